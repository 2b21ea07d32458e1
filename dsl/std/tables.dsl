# `interp`, `pchip` and `digitize`. A `_tabulate` is worked out once for a run's arrays, so that a look-up is only
# a search and a polynomial. Tables of intervals have a spare last entry, so that one index fits them all.

fn _element(k, x) = _at(x, k)
fn _table(x) = _tabulate(_element, len(x), x)

fn _increases(k, xs) = real(len(xs) == 0 or all(xs[1..] > xs[..len(xs) - 1]) and all(isfinite(xs)))
fn _is_sorted(xs) = _at(_tabulate(_increases, 1, xs), 0) == 1
fn _is_whole(xs, ys, least) = len(xs) >= least and len(xs) == len(ys)

fn _width(k, xs) = _at(xs, k + 1) - _at(xs, k)
fn _secant(k, xs, ys) = (_at(ys, k + 1) - _at(ys, k)) / _width(k, xs)
fn _secants(xs, ys) = _tabulate(_secant, len(xs), xs, ys)

fn _interp(x, xs, ys) {
  let last = len(xs) - 1
  let k = _interval(x, xs)
  let past = x - _at(xs, k)
  var inside = _at(ys, k) + _at(_secants(xs, ys), k) * past
  # An infinite value holds all along the intervals beside it, short of their other ends.
  if isnan(inside) and not isnan(x) { inside = if past == 0 then _at(ys, k) else _at(ys, k) + _at(ys, k + 1) }
  return if x < _at(xs, 0) then _at(ys, 0) else if x >= _at(xs, last) then _at(ys, last) else inside
}

# A search passes over the first knot and the last, so those are given twice.
fn _with_ends_twice(k, xs) = _at(xs, clamp(k - 1, 0, len(xs) - 1))
fn _digitize(x, xs, ys) = _bin(x, _tabulate(_with_ends_twice, len(xs) + 2, xs))

# The slopes are those of Fritsch and Butland (SIAM J. Sci. Stat. Comput. 5, 1984), and at the ends Moler's
# (Numerical Computing with MATLAB, section 3.4). Widths and secants count inwards from the end.
fn _end_slope(h0, h1, m0, m1) {
  let slope = m0 + h0 / (h0 + h1) * (m0 - m1)
  let is_too_steep = sign(m0) != sign(m1) and abs(slope) > 3 * abs(m0)
  return if sign(slope) != sign(m0) then 0 else if is_too_steep then 3 * m0 else slope
}

fn _inner_slope(h0, h1, m0, m1) {
  let weight = (2 * h1 + h0) / (3 * (h0 + h1))
  return if sign(m0) * sign(m1) <= 0 then 0 else 1 / (weight / m0 + (1 - weight) / m1)
}

fn _slope(k, xs, secants) {
  let last = len(xs) - 1
  if last < 2 { return _at(secants, 0) }
  let before = clamp(k, 1, last - 1) - 1
  let h = [_width(before, xs), _width(before + 1, xs)]
  let m = [_at(secants, before), _at(secants, before + 1)]
  if k == 0 { return _end_slope(h[0], h[1], m[0], m[1]) }
  if k == last { return _end_slope(h[1], h[0], m[1], m[0]) }
  return _inner_slope(h[0], h[1], m[0], m[1])
}

# The cubic is in the share of the interval that has passed, so its coefficients are no larger than the values.
fn _inverse_width(k, xs) = 1 / _width(k, xs)
fn _linear(k, xs, slopes) = _at(slopes, k) * _width(k, xs)
fn _quadratic(k, xs, secants, slopes) = (3 * _at(secants, k) - 2 * _at(slopes, k) - _at(slopes, k + 1)) * _width(k, xs)
fn _cubic(k, xs, secants, slopes) = (_at(slopes, k) + _at(slopes, k + 1) - 2 * _at(secants, k)) * _width(k, xs)

fn _pchip(x, xs, ys) {
  let last = len(xs) - 1
  let secants = _secants(xs, ys)
  let slopes = _tabulate(_slope, len(xs), xs, secants)
  let k = _interval(x, xs)
  let quadratic = _at(_tabulate(_quadratic, len(xs), xs, secants, slopes), k)
  let cubic = _at(_tabulate(_cubic, len(xs), xs, secants, slopes), k)
  let linear = _at(_tabulate(_linear, len(xs), xs, slopes), k)
  let share = (x - _at(xs, k)) * _at(_tabulate(_inverse_width, len(xs), xs), k)
  let value = _multiply_add(share, _multiply_add(share, _multiply_add(share, cubic, quadratic), linear), _at(ys, k))
  return if _at(xs, 0) <= x <= _at(xs, last) then value else nan
}
