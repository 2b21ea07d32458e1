# `spline`: periodic B-splines on cells of width 1. From the second order on, `c` holds pre-filtered
# coefficients, with each axis carried on into the next period so that taps need no wrapping.

fn _has_cells(box) = size(box) > 0

# Shifting `x` itself could round it.
fn _middle_tap(x, order) = if order % 2 == 0 and x - floor(x) >= 0.5 then floor(x) + 1 else floor(x)

fn _factorial(n) = prod(k for k in 1..=n)

# The Cox-de Boor recursion, less its divisions: these are the weights times the order's factorial.
fn _weights(x, order) {
  let past = x - _middle_tap(x, order)
  let t = if order % 2 == 0 then past + 0.5 else past
  var w[order + 1]
  w[0] = if order == 0 and isnan(t) then nan else 1
  for d in 1..=order {
    let rising = [if r > 0 then (t + (d - r)) * w[r - 1] else 0 for r in 0..=order]
    w = [if r == 0 then (1 - t) * w[0] else if r < d then _multiply_add(r + 1 - t, w[r], rising[r]) else rising[r] for r in 0..=order]
  }
  return w
}

# Where each tap lies along an axis of `extent` coefficients.
fn _taps(x, extent, order) {
  let n = if order < 2 then extent else extent - order
  let middle = _middle_tap(x, order)
  var first = middle - order // 2
  # So far out, the difference or the quotient could round.
  if not (abs(middle) < (if _is_single() then 2^20 else 2^49)) {
    first = if isfinite(middle) then middle % n - order // 2 else 0
  }
  let cell = first - n * floor((first + 0.5) * (1 / n))
  let start = min(_index(cell), n - 1)
  return [if order == 1 and start + r == n then 0 else start + r for r in 0..=order]
}

fn _weighted(weights, taps) {
  var total = weights[0] * taps[0]
  for r in 1..len(taps) { total = _multiply_add(weights[r], taps[r], total) }
  return total
}

fn _spline_1d(c, p, order) {
  let i = _taps(p[0], len(c), order)
  return 1 / _factorial(order) * _weighted(_weights(p[0], order), [_at(c, i[r]) for r in 0..=order])
}

fn _spline_2d(c, p, order) {
  let i = _taps(p[0], len(c), order)
  let j = _taps(p[1], len(c[0]), order)
  let along_j = _weights(p[1], order)
  return 1 / _factorial(order)^2 * _weighted(_weights(p[0], order),
             [_weighted(along_j, [_at(c, i[r], j[s]) for s in 0..=order]) for r in 0..=order])
}

fn _spline_3d(c, p, order) {
  let i = _taps(p[0], len(c), order)
  let j = _taps(p[1], len(c[0]), order)
  let k = _taps(p[2], len(c[0, 0]), order)
  let along_j = _weights(p[1], order)
  let along_k = _weights(p[2], order)
  return 1 / _factorial(order)^3 * _weighted(_weights(p[0], order),
             [_weighted(along_j, [_weighted(along_k, [_at(c, i[r], j[s], k[u]) for u in 0..=order]) for s in 0..=order]) for r in 0..=order])
}
