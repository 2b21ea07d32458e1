# Sizes of arrays, with no overflow or underflow on the way to a result that fits.

fn mean(x) {
  let total = sum(x)
  return if _is_exact(total) or isfinite(total) then total / size(x) else sum(_inexact(x) / size(x))
}

fn _is_safe_square(square) = if _is_single() then 2^-100 < square < 2^100 else 2^-900 < square < 2^900

fn _squared_norm(x) = if _is_complex(x) then sum(re(x)^2 + im(x)^2) else sum(x^2)

# Scales by a power of 2 that leaves room for a derivative too. In f32, no one power does at every size.
fn _rescaled_norm(x, square) {
  let moderate = if square > 1 then 2.0^-64 else 2.0^64
  let extreme = if _is_single() then 2.0^100 else 2.0^600
  let is_enough = _is_single() and 2^-62 < _squared_norm(x * moderate) < 2^62
  let power = if is_enough then moderate else if square > 1 then 1 / extreme else extreme
  let scale = if all(x == 0) or not all(isfinite(x)) then 1 else power
  return sqrt(_squared_norm(x * scale)) * (1 / scale)
}

fn _norm_at_any_size(x, square) {
  var length = sqrt(square)
  if _rarely(not _is_safe_square(square)) { length = _rescaled_norm(x, square) }
  return _unless_squared(length, sqrt(square))
}

fn norm(x) {
  let square = _squared_norm(x)
  return if _is_exact(square) then sqrt(square) else _norm_at_any_size(x, square)
}
