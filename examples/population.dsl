# Subjects with their own doses and observation times, from a table as NONMEM reads it; mg, L and h.
# kernelc run population.dsl --in population.csv --by ID
model population {
  param TIME[n]; param EVID[n]; param AMT[n]; param CMT[n]
  param RATE[n]; param II[n]; param ADDL[n]; param SS[n]

  param WT = 70
  param eta = normal(zeros(3), [0.3, 0.2, 0.5])
  param lag = 0.5
  param bioavailability = 0.8

  let clearance = 5 * (WT / 70)^0.75 * exp(eta[0])
  let volume = 50 * WT / 70 * exp(eta[1])
  let absorption = 1.2 * exp(eta[2])
  let exchange = 8
  let tissue = 100

  # CMT 1 is the gut, 2 the central compartment, and 3 the tissue.
  let transfer = [[-absorption, 0,                                0],
                  [absorption,  -(clearance + exchange) / volume, exchange / tissue],
                  [0,           exchange / volume,                -exchange / tissue]]
  state amount[3]
  var inflow[3]
  amount' = transfer @ amount + inflow

  let table = dose_table(TIME, EVID, AMT, CMT, RATE, II, ADDL, SS)
  let oral = with_bioavailability(with_lag(table, 1, lag), 1, bioavailability)
  let doses = with_steady_state(oral, transfer)
  at dose_time(doses, i) for i in 0..dose_count(doses) {
    amount = dosed_amounts(doses, i, amount, 0)
    inflow = dosed_inflows(doses, i, inflow)
  }

  output conc = amount[1] / volume at row_times(doses)
  solve { t0 = first_time(doses); t1 = last_time(doses); atol = 1e-6 }
}
