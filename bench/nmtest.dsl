# The model for which nmtest.csv has NONMEM's results.
model nmtest {
  param time[n]; param evid[n]; param amt[n]; param cmt[n]; param rate[n]; param ii[n]; param addl[n]; param ss[n]
  param lagt[n]; param bioav[n]; param rat2[n]; param dur2[n]

  let transfer = [[-1.5, 0], [1.5, -1.1 / 20]]
  state amount[2]
  var inflow[2]
  amount' = transfer @ amount + inflow

  let table = dose_table(time, evid, amt, cmt, rate, ii, addl, ss)
  let delayed = with_bioavailability(with_lag(table, 2, lagt), 2, bioav)
  let doses = with_steady_state(with_duration(with_rate(delayed, 2, rat2), 2, dur2), transfer)
  at dose_time(doses, i) for i in 0..dose_count(doses) {
    amount = dosed_amounts(doses, i, amount, 0)
    inflow = dosed_inflows(doses, i, inflow)
  }

  output conc = 1000 * amount[1] / 20 at row_times(doses)
  solve { t0 = first_time(doses); t1 = last_time(doses); rtol = 1e-10 }
}
