# The part of the maths library that the language can express.

const pi = 3.14159265358979323846264338327950288419716939937510

fn clamp(x, lo, hi) = min(max(x, lo), hi)

fn zeros(n) = [0.0 for i in 0..n]

# Both ends are exact. Halving them changes no digit, and their difference then cannot overflow.
fn linspace(lo, hi, n) =
  [if i == 0 then lo else if i == n - 1 then hi else 2 * (lo / 2 + i * ((hi / 2 - lo / 2) / (n - 1))) for i in 0..n]

fn _inexact(x) = if _is_complex(x) then x else real(x)

fn mean(x) {
  let total = sum(x)
  return if _is_plain(total) or isfinite(total) then total / size(x) else sum(_inexact(x) / size(x))
}

fn dot(a, b) = a @ b

fn cross(a[3], b[3]) = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]

fn _is_safe_square(square) = if _is_single() then 2^-100 < square < 2^100 else 2^-900 < square < 2^900

fn _squared_norm(x) = if _is_complex(x) then sum(re(x)^2 + im(x)^2) else sum(x^2)

# One root serves both ways, so that `diff` sees `norm(x)^2` as a power of a root.
fn _norm_at_any_size(x, plain_square) {
  var square = plain_square
  var unit = 1
  if not _is_safe_square(square) {
    let leap = if all(x == 0) or not all(isfinite(x)) then 1 else if _is_single() then 2^96 else 2^600
    unit = if square > 1 then leap else 1 / leap
    square = _squared_norm(x * (1 / unit))
  }
  return sqrt(square) * unit
}

fn norm(x) {
  let square = _squared_norm(x)
  return if _is_plain(square) then sqrt(square) else _norm_at_any_size(x, square)
}

fn transpose(m) = [m[.., j] for j in 0..len(m[0])]
