# Sizes of arrays, with no overflow or underflow on the way to a result that fits.

fn mean(x) {
  let total = sum(x)
  return if _is_exact(total) or isfinite(total) then total / size(x) else sum(_inexact(x) / size(x))
}

fn _is_safe_square(square) = if _is_single() then 2^-100 < square < 2^100 else 2^-900 < square < 2^900

fn _squared_norm(x) = if _is_complex(x) then sum(re(x)^2 + im(x)^2) else sum(x^2)

fn _rescaled_norm(x, square) {
  let leap = if all(x == 0) or not all(isfinite(x)) then 1 else if _is_single() then 2^96 else 2^600
  let unit = if square > 1 then leap else 1 / leap
  return sqrt(_squared_norm(x * (1 / unit))) * unit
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
