# The rules by which NONMEM's PREDPP reads a table of doses and observations.
#
# `dose_table` makes a matrix with a row for each record. A record has events: it may set the amounts, and then each
# of its doses starts and, if it is an infusion, ends. All of a subject's records get the same number of slots for
# these, so an event's number tells its record. A slot that is not used has the time NaN, which an `at` skips.

const _time = 0
const _evid = 1
const _amt = 2
const _cmt = 3
const _rate = 4
const _ii = 5
const _addl = 6
const _ss = 7
const _lag = 8
const _fraction = 9
const _modelled_rate = 10
const _modelled_duration = 11
# The rest are the same in every row, so that they are worked out only once.
const _slots = 12
const _acting = 13        # how many records give a dose or a reset
const _acting_end = 14    # the rows from here on do neither
const _resetting_end = 15
const _columns = 16       # `with_steady_state` adds its matrix after these

fn _record(doses, j) = [_at(doses, j, c) for c in 0.._columns]

# What a record means.

fn _acts(evid) = evid == 1 or evid >= 3
fn _resets(evid, ss) = evid >= 3 or ss == 1 or ss == 3
fn _is_dose(r) = r[_evid] == 1 or r[_evid] == 4
fn _sets_amounts(r) = r[_evid] >= 3 or r[_ss] > 0
fn _is_infusion(r) = r[_rate] != 0
# An infusion that has always run, and ends at its record.
fn _is_constant(r) = r[_ss] > 0 and r[_ii] == 0
fn _amount(r) = r[_fraction] * r[_amt]

# The bioavailability changes whichever of the rate and the duration is not given.
fn _given_rate(r) = if r[_rate] == -1 then r[_modelled_rate] else r[_rate]
fn _infusion_rate(r) = if r[_rate] == -2 then _amount(r) / r[_modelled_duration] else _given_rate(r)
fn _until_end(r) =
  r[_lag] + if r[_rate] == -2 then r[_modelled_duration] else if _is_infusion(r) then _amount(r) / _given_rate(r) else 0

fn _hair() = if _is_single() then 2^-18 else 2^-40

# At steady state, doses from before a record may start or end after it. This counts those for which something that
# takes `delay` is still to come. The hair keeps the count from depending on how a whole quotient is rounded.
fn _overdue(r, delay) = if r[_ss] > 0 then floor(delay / r[_ii] + _hair()) else 0

# How many of a record's infusions are running just before it.
fn _running(r) = if _is_constant(r) then 1 else _overdue(r, _until_end(r)) - _overdue(r, r[_lag])

fn _slots_needed(r) {
  let count = if _is_dose(r) and not _is_constant(r) then _overdue(r, _until_end(r)) + 1 + r[_addl] else 0
  return real(_sets_amounts(r)) + if _is_infusion(r) then 2 * count else count
}

# Making the table.

# A scalar stands for a whole column.
fn _column(values, rows) = real(values) + [0.0 for j in 0..len(rows)]
fn _given(values, rows) = if isnan(_column(values, rows)) then 0 else _column(values, rows)

fn _surveyed(doses) {
  var found = [1.0, 0, 0, 0]
  for j in 0..len(doses) {
    if _acts(_at(doses, j, _evid)) {
      let r = _record(doses, j)
      let end = real(j) + 1
      found = [max(found[0], _slots_needed(r)), found[1] + 1, end, if _resets(r[_evid], r[_ss]) then end else found[3]]
    }
  }
  let totals = found
  return [[if _slots <= c < _columns then _at(totals, clamp(c - _slots, 0, 3)) else _at(doses, j, c)
           for c in 0..len(doses[0])] for j in 0..len(doses)]
}

fn dose_table(TIME, EVID, AMT, CMT, RATE, II, ADDL, SS) {
  let evid = _given(EVID, TIME)
  let amt = _given(AMT, TIME)
  let cmt = _given(CMT, TIME)
  let rate = _given(RATE, TIME)
  let ii = _given(II, TIME)
  let addl = _given(ADDL, TIME)
  let ss = _given(SS, TIME)
  return _surveyed([[_at(TIME, j), _at(evid, j), _at(amt, j), if _at(cmt, j) == 0 then 1 else _at(cmt, j), _at(rate, j),
                     _at(ii, j), _at(addl, j), _at(ss, j), 0, 1, nan, nan, 0, 0, 0, 0] for j in 0..len(TIME)])
}

fn _with(doses, column, cmt, value) {
  let values = _column(value, doses)
  return _surveyed([[if c == column and _at(doses, j, _cmt) == cmt then _at(values, j) else _at(doses, j, c)
                     for c in 0..len(doses[0])] for j in 0..len(doses)])
}

fn with_lag(doses, cmt, lag) = _with(doses, _lag, cmt, lag)
fn with_bioavailability(doses, cmt, fraction) = _with(doses, _fraction, cmt, fraction)
fn with_rate(doses, cmt, rate) = _with(doses, _modelled_rate, cmt, rate)
fn with_duration(doses, cmt, duration) = _with(doses, _modelled_duration, cmt, duration)

# The times of an `at` cannot use a state. So with the matrix in the table, a nonlinear model does not compile.
fn with_steady_state(doses, matrix) {
  let m = len(matrix)
  let square[m, m] = matrix
  return [[if c < _columns then _at(doses, j, min(c, _columns - 1))
           else _at(square, max(c - _columns, 0) // m, max(c - _columns, 0) % m)
           for c in 0.._columns + m * m] for j in 0..len(doses)]
}

fn _stacked_time(TIME, evid, j) {
  var start = 0.0
  var origin = 0.0
  for row in 1..j + 1 {
    if _at(TIME, row) < _at(TIME, row - 1) and _at(evid, row) >= 3 {
      start += _at(TIME, row - 1) - origin
      origin = _at(TIME, row)
    }
  }
  return start + (_at(TIME, j) - origin)
}

fn stacked_times(TIME, EVID) {
  let evid = _given(EVID, TIME)
  return [_stacked_time(TIME, evid, j) for j in 0..len(TIME)]
}

# Checking it.

fn _is_count(x) = 0 <= x < 2^24 and x == floor(x)

fn _is_valid_dose(r, has_matrix) {
  let TIME = r[_time]
  let rate = r[_rate]
  return (
    _require(0 <= r[_amt] < inf, TIME, "AMT must be 0 or more") and
    _require(_is_count(r[_cmt]), TIME, "a dose's CMT must be the number of a compartment") and
    _require(0 <= rate < inf or rate == -1 or rate == -2, TIME, "RATE must be 0 or more, -1 or -2") and
    _require(rate != -1 or 0 < r[_modelled_rate] < inf, TIME,
             "a RATE of -1 needs `with_rate` to give its compartment a rate above 0") and
    _require(rate != -2 or 0 < r[_modelled_duration] < inf, TIME,
             "a RATE of -2 needs `with_duration` to give its compartment a duration above 0") and
    _require(0 <= r[_lag] < inf, TIME, "a lag must be 0 or more") and
    _require(0 <= r[_fraction] < inf, TIME, "a bioavailability must be 0 or more") and
    _require(_is_count(r[_addl]) and 0 <= r[_ii] < inf and (r[_addl] == 0 or r[_ii] > 0), TIME,
             "ADDL must be a count below 2^24, and needs an II above 0") and
    _require(_is_count(r[_ss]) and r[_ss] <= 3, TIME, "SS must be 0, 1, 2 or 3") and
    _require(r[_ss] == 0 or has_matrix, TIME, "a dose with SS needs `with_steady_state`, and so a linear model") and
    _require(not _is_constant(r) or (r[_amt] == 0 and rate != 0 and rate != -2), TIME,
             "a dose with SS needs an II above 0, or else a RATE and no AMT") and
    _require(_is_count(_slots_needed(r)), TIME, "one row stands for millions of doses"))
}

fn _is_valid_row(doses, j) {
  let r = _record(doses, j)
  let TIME = r[_time]
  return (
    _require(isfinite(TIME), TIME, "each row needs a TIME") and
    _require(TIME >= _at(doses, max(j - 1, 0), _time), TIME,
             "TIME goes back; sort the rows or, if it starts again at a reset, use `stacked_times`") and
    _require(_is_count(r[_evid]) and r[_evid] <= 4, TIME, "EVID must be 0, 1, 2, 3 or 4") and
    if _is_dose(r) then _is_valid_dose(r, len(doses[0]) > _columns) else
    _require(r[_amt] == 0 and r[_ss] == 0 and r[_cmt] > 0, TIME,
             "a row that is not a dose, by its EVID, cannot have an AMT, an SS or a negative CMT"))
}

# The order of things at one time. The solver saves values before it acts, and takes times as equal if they are within
# 4 epsilon. So whatever must come after an action is put a tick later, which is twice that.

fn _tick(time) = (if _is_single() then 2^-20 else 2^-49) * max(abs(time), 2^-20)

# A tick for each record above `end` that acts at this time.
fn _wait(doses, end, time) {
  var ticks = 0.0
  for row in 0..len(doses) {
    if row >= end or _at(doses, end - 1 - row, _time) != time { break }
    ticks += real(_acts(_at(doses, end - 1 - row, _evid)))
  }
  return ticks * _tick(time)
}

fn _time_after(doses, j) = _at(doses, j, _time) + _wait(doses, j + 1, _at(doses, j, _time))

fn row_times(doses) = [_time_after(doses, j) for j in 0..len(doses)]

fn first_time(doses) = if len(doses) > 0 then _at(doses, 0, _time) else 0

# If all the rows have one time, a span of a few ticks would be too short for the solver.
fn last_time(doses) {
  if len(doses) == 0 { return 0.0 }
  let first = first_time(doses)
  return max(_time_after(doses, len(doses) - 1), first + (if _is_single() then 2^11 else 2^13) * _tick(first))
}

# Numbering the events.

# Rows that only observe then get no slots, and a short search finds the others.
fn _is_packed(doses) = _at(doses, 0, _slots) > 1 and _at(doses, 0, _acting_end) <= 64

fn dose_count(doses) {
  if len(doses) == 0 or not all(_is_valid_row(doses, j) for j in 0..len(doses)) { return 0 }
  let records = if _is_packed(doses) then _at(doses, 0, _acting) else _at(doses, 0, _acting_end)
  return _index(records) * _index(_at(doses, 0, _slots))
}

fn _row_of(doses, event) {
  let number = event // max(_index(_at(doses, 0, _slots)), 1)
  var row: int = number
  var left = real(number)
  for j in 0..(if _is_packed(doses) then len(doses) else 0) {
    row = j
    left -= real(_acts(_at(doses, j, _evid)))
    if left < 0 { break }
  }
  return row
}

# Among the starts and ends of its record's doses; -1 for the event that sets the amounts.
fn _place_of(r, event) = real(event % max(_index(r[_slots]), 1)) - real(_sets_amounts(r))

fn _is_end(r, place) = _is_infusion(r) and place != 2 * floor(place / 2)

# How long after its record an event comes, or NaN if there is none at this place.
fn _offset(r, place) {
  let delay = if _is_end(r, place) then _until_end(r) else r[_lag]
  let dose = (if _is_infusion(r) then floor(place / 2) else place) - _overdue(r, _until_end(r))
  let exists = _is_dose(r) and not _is_constant(r) and -_overdue(r, delay) <= dose <= r[_addl]
  let offset = delay + dose * r[_ii]
  let never_before = if offset < 0 then offset + 2 * _hair() * r[_ii] else offset
  return if place < 0 then 0 else if exists then never_before else nan
}

# As in NONMEM, a lagged dose comes before the records of its time, and any other additional dose after them. A reset
# cancels all that is still to come.
fn dose_time(doses, event) {
  let j = _row_of(doses, event)
  let r = _record(doses, j)
  let offset = _offset(r, _place_of(r, event))
  let wait = _wait(doses, j, r[_time])
  let tick = _tick(max(abs(r[_time] + offset), abs(r[_time])))
  let is_later = offset > wait + 2 * tick
  let due = r[_time] + offset + if not is_later then wait else if r[_lag] > 0 then -tick else 0
  let waits = r[_lag] == 0 and not _is_infusion(r)
  var time = due
  for row in j + 1..(if is_later then _index(if waits then r[_acting_end] else r[_resetting_end]) else 0) {
    let ahead = _at(doses, row, _time) - due
    let evid = _at(doses, row, _evid)
    if ahead > tick / 2 { break }
    if _resets(evid, _at(doses, row, _ss)) { time = nan }
    if waits and ahead >= -tick / 2 and _acts(evid) { time += tick }
  }
  return time
}

# Steady state.

fn _row_sum_norm(a) = max(sum(abs(a[i])) for i in 0..len(a))

# exp(a) - I, by scaling and squaring. Leaving I out keeps the digits of slow rates beside fast ones.
fn _matrix_expm1(a) {
  var scale = 1.0
  var halvings: int = 0
  for k in 0..1100 {
    if not (scale * _row_sum_norm(a) > 1/4) { break }
    scale /= 2
    halvings = k + 1
  }
  var term = scale * a
  var total = term
  for k in 2..1000 {
    term = term @ a * (scale / k)
    total += term
    if not (_row_sum_norm(term) > 2^-60 * _row_sum_norm(total)) { break }
  }
  for k in 0..halvings { total = 2 * total + total @ total }
  return total
}

# Whether the powers of I + change go to 0, within far fewer periods than rounding alone would take.
fn _dies_away(change) {
  let m = len(change)
  var power = change
  for k in 0..1000 {
    if _row_sum_norm(power + [[real(i == c) for c in 0..m] for i in 0..m]) < 1/2 { return true }
    if k >= (if _is_single() then 16 else 32) { break }
    power = 2 * power + power @ power
  }
  return false
}

# The amounts just before a record, after endless doses. With E(s) = exp(s K) - I, the last interval leaves
# (I + E(age)) b of a bolus b, and all the intervals together -E(II)^-1 times that. An infusion is the integral of such
# doses, from the ages at which one last started and ended, on top of those that are running.
fn _steady_amounts(r, matrix) {
  let m = len(matrix)
  let TIME = r[_time]
  let into = [real(i + 1 == r[_cmt]) for i in 0..m]
  let ii = if _is_constant(r) then 1 / _row_sum_norm(matrix) else r[_ii]
  var period[m, m]
  var last[m]
  for part in 0..(if _is_constant(r) then 1 else if _is_infusion(r) then 3 else 2) {
    let delay = if part == 2 then _until_end(r) else r[_lag]
    let change = _matrix_expm1(matrix * (if part == 0 then ii else (_overdue(r, delay) + 1) * ii - delay))
    if part == 0 { period = change } else { last += (if part == 1 then 1 else -1) * (change @ into) }
  }
  let settles = _require(_dies_away(period), TIME,
                         "there is no steady state: by the matrix of `with_steady_state`, a compartment never empties")
  let all_intervals = _eliminate(period, if _is_infusion(r) then last else into + last, 0)
  if not _is_infusion(r) { return -_amount(r) * all_intervals }
  return -_infusion_rate(r) * _eliminate(matrix, _running(r) * into + all_intervals, 0)
}

# What the events do.

fn dosed_amounts(doses, event, amounts, initial) {
  let m = len(amounts)
  let width = len(doses[0])
  let r = _record(doses, _row_of(doses, event))
  let TIME = r[_time]
  let fits = _require(r[_cmt] <= m or not _is_dose(r), TIME, "a dose's CMT is past the last compartment")
  let sets = _place_of(r, event) < 0
  let bolus = if sets or _is_infusion(r) then 0 else _amount(r)
  var next[m] = amounts + [if i + 1 == r[_cmt] then bolus else 0 for i in 0..m]
  if sets and _resets(r[_evid], r[_ss]) { next = initial }
  if width > _columns and sets and r[_ss] > 0 {
    let agree = (
      _require(width == _columns + m * m, TIME, "`with_steady_state` needs a row for each compartment") and
      _require(all(initial == 0), TIME, "a steady state needs compartments that are empty without doses"))
    next += _steady_amounts(r, [[_at(doses, 0, min(_columns + i * m + c, width - 1)) for c in 0..m] for i in 0..m])
  }
  return next
}

fn dosed_inflows(doses, event, inflows) {
  let m = len(inflows)
  let r = _record(doses, _row_of(doses, event))
  let place = _place_of(r, event)
  var next[m] = if place < 0 and _resets(r[_evid], r[_ss]) then zeros(m) else inflows
  if not _is_dose(r) or not _is_infusion(r) or _is_constant(r) { return next }
  let change = if place < 0 then _running(r) else if _is_end(r, place) then -1 else 1
  for i in 0..m {
    if i + 1 == r[_cmt] {
      next[i] += change * _infusion_rate(r)
      # Infusions that overlapped must not leave their rounding errors flowing in.
      if change < 0 and abs(next[i]) < _hair() * _infusion_rate(r) { next[i] = 0 }
    }
  }
  return next
}
