# Functions of complex numbers. The checker calls `_complex_NAME`, with scalars, for an operator or a maths function.
#
# Each takes one straight path in the ordinary range, and mends the result under a branch that lanes seldom take.
# `diff` differentiates this code, so the ordinary path treats no value specially. Branch cuts, signed zeros, inf and
# NaN follow annex G of the C standard, as NumPy's do. The formulas are those of Kahan, "Branch cuts for complex
# elementary functions" (1987), unless another source is named.
#
# A branch cut is a switch. In a step that goes past one, `_turns` is not 0, and the function carries on smoothly from
# its principal value. Anywhere else it is the constant 0.

fn conj(z) = if _is_complex(z) then complex(re(z), -im(z)) else z

fn arg(z) {
  let angle = atan2(im(z), re(z))
  let turns = _turns(re(z), im(z))
  return if turns == 0 then angle else angle + 2 * pi * turns
}

# Mirrors in the diagonal, which turns each hyperbolic function into its circular one.
fn _swap_parts(z) = complex(im(z), re(z))

fn _sum_of_squares(z) = re(z) * re(z) + im(z) * im(z)

# An even power of 2 that takes the modulus away from overflow and from subnormal numbers.
fn _safe_scale(z) = if abs(re(z)) > 1 or abs(im(z)) > 1 then 1/4 else 2^54

fn _is_infinite(z) = abs(re(z)) == inf or abs(im(z)) == inf

fn _complex_abs(z) {
  let square = _sum_of_squares(z)
  var modulus = sqrt(square)
  if not _is_safe_square(square) { modulus = hypot(re(z), im(z)) }
  return modulus
}

# Smith, "Algorithm 116: complex division" (1962).
fn _divide_by_extreme(a, b) {
  if b == 0 { return a / 0 }
  let scale = if _safe_scale(b) < 1 then 1/2 else max(_safe_scale(a), 1)
  let is_flat = abs(re(b)) >= abs(im(b))
  let top = scale * (if is_flat then a else complex(im(a), -re(a)))
  let bottom = scale * (if is_flat then b else complex(im(b), -re(b)))
  let slope = im(bottom) / re(bottom)
  return complex(re(top) + im(top) * slope, im(top) - re(top) * slope) / (re(bottom) + im(bottom) * slope)
}

# With the inverse taken first, only the divisor needs a test, and one that repeats is inverted once.
fn _complex_divide(a, b) {
  let square = _sum_of_squares(b)
  var quotient = a * (conj(b) * (1 / square))
  if not _is_safe_square(square) { quotient = _divide_by_extreme(complex(re(a), im(a)), b) }
  return quotient
}

fn _principal_sqrt(z) {
  let square = _sum_of_squares(z)
  let is_right = re(z) >= 0
  let width = if is_right then re(z) else -re(z)
  var larger = sqrt((sqrt(square) + width) * 0.5)
  var smaller = im(z) / (2 * larger)
  if not _is_safe_square(square) {
    let scale = _safe_scale(z)
    larger = sqrt((hypot(scale * re(z), scale * im(z)) + scale * width) * 0.5) / sqrt(scale)
    smaller = if z == 0 then im(z) else im(z) / (2 * larger)
    if abs(im(z)) == inf {
      larger = inf
      smaller = im(z)
    }
  }
  return complex(if is_right then larger else abs(smaller), if is_right then smaller else _copysign(larger, im(z)))
}

fn _complex_sqrt(z) {
  let w = _principal_sqrt(z)
  return if _turns(re(z), im(z)) == 0 then w else -w
}

# The next two give a rounded result and its error, which add up to the exact one (Dekker, "A floating-point
# technique for extending the available precision", 1971, and Knuth's two-sum).
fn _exact_square(x) {
  let spread = x * (if _is_single() then 2^12 + 1 else 2^27 + 1)
  let high = spread - (spread - x)
  let low = x - high
  return [x * x, high * high - x * x + 2 * high * low + low * low]
}

fn _exact_sum(a, b) {
  let total = a + b
  let from_b = total - a
  return [total, (a - (total - from_b)) + (b - from_b)]
}

# |z|^2 - 1, for |z|^2 between 1/2 and 2, where all the leading digits may cancel.
fn _square_minus_one(z) {
  let across = _exact_square(re(z))
  let up = _exact_square(im(z))
  let both = _exact_sum(across[0], up[0])
  let leading = _exact_sum(both[0] - 1, both[1])
  let trailing = _exact_sum(across[1], up[1])
  return (leading[0] + trailing[0]) + (leading[1] + trailing[1])
}

fn _log_of_extreme_modulus(z) {
  let scale = _safe_scale(z)
  return log(hypot(scale * re(z), scale * im(z))) - log(scale)
}

fn _complex_log(z) {
  var square = _sum_of_squares(z)
  # What rounding took from `square`. Near 1 the logarithm has slope 1, so this is added to it as it is.
  var lost = 0
  if 1/2 < square < 2 {
    let excess = _square_minus_one(z)
    square = 1 + excess
    lost = excess - (square - 1)
  }
  var log_modulus = (log(square) + lost) * 0.5
  if not _is_safe_square(square) { log_modulus = _log_of_extreme_modulus(z) }
  return complex(log_modulus, arg(z))
}

# The largest whole number whose `exp` is finite.
fn _exp_limit() = if _is_single() then 88 else 709

# scale * w * exp(x), for x above the limit, in factors that overflow only if the product does. Three of them
# take the least subnormal number to inf.
fn _times_huge_exp(scale, w, x) {
  let limit = _exp_limit()
  return w * (scale * exp(limit)) * exp(min(x - limit, limit)) * exp(clamp(x - 2 * limit, 0, limit))
}

fn _complex_exp(z) {
  let x = re(z)
  let y = im(z)
  let turn = complex(cos(y), sin(y))
  var w = exp(x) * turn
  if not abs(x) <= _exp_limit() {
    if x > 0 { w = _times_huge_exp(1, turn, x) }
    if y == 0 and isnan(x) { w = z }
    if abs(x) == inf and not isfinite(y) { w = if x > 0 then complex(inf, nan) else 0 }
  }
  return w
}

# Both from one `expm1`, for x up to the limit.
fn _sinh_and_cosh(x) {
  let grown = expm1(abs(x))
  let shrunk = grown / (grown + 1)
  return [_copysign((grown + shrunk) * 0.5, x), 1 + grown * shrunk * 0.5]
}

fn _complex_sinh(z) {
  let x = re(z)
  let y = im(z)
  let turn = complex(cos(y), sin(y))
  let pair = _sinh_and_cosh(x)
  var w = complex(pair[0] * re(turn), pair[1] * im(turn))
  if not (abs(x) <= _exp_limit() and isfinite(y)) {
    w = _times_huge_exp(1/2, complex(sign(x) * re(turn), im(turn)), abs(x))
    if y == 0 and isnan(x) { w = z }
    if (x == 0 or abs(x) == inf) and not isfinite(y) { w = complex(x, nan) }
  }
  return w
}

fn _complex_cosh(z) {
  let x = re(z)
  let y = im(z)
  let turn = complex(cos(y), sin(y))
  let pair = _sinh_and_cosh(x)
  var w = complex(pair[1] * re(turn), pair[0] * im(turn))
  if not (abs(x) <= _exp_limit() and isfinite(y)) {
    w = _times_huge_exp(1/2, complex(re(turn), sign(x) * im(turn)), abs(x))
    if (x == 0 or y == 0) and isnan(w) { w = complex(nan, 0) }
    if abs(x) == inf and not isfinite(y) { w = complex(inf, nan) }
  }
  return w
}

# (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y), times 4 exp(2|x|) above and below. Nothing cancels.
fn _complex_tanh(z) {
  let x = re(z)
  let y = im(z)
  let turn = complex(cos(y), sin(y))
  let grown = expm1(2 * abs(x))
  let weight = 4 * (grown + 1)
  let ripple = weight * (re(turn) * re(turn))
  let inverse = 1 / (grown * grown + ripple)
  # Near 1, only the distance from 1 has an accurate derivative.
  let level = if grown < 4 then grown * (grown + 2) * inverse else 1 - (ripple - 2 * grown) * inverse
  var w = complex(_copysign(level, x), weight * inverse * (re(turn) * im(turn)))
  if not (abs(x) <= 20 and isfinite(y)) {
    let decay = exp(-abs(x))
    w = complex(sign(x), 4 * (re(turn) * im(turn)) * decay * decay)
    if y == 0 and isnan(x) { w = z }
    if not isfinite(y) { w = if abs(x) == inf then complex(sign(x), 0) else complex(if x == 0 then x else nan, nan) }
  }
  return w
}

fn _complex_sin(z) = _swap_parts(_complex_sinh(_swap_parts(z)))

fn _complex_cos(z) = conj(_complex_cosh(_swap_parts(z)))

fn _complex_tan(z) = _swap_parts(_complex_tanh(_swap_parts(z)))

# Out here 1 is lost beside z^2, so the inverse functions equal their asymptotes. NaN counts as far.
fn _is_far(z) = not _sum_of_squares(z) < 2^100

# The imaginary part of asin(z) and of -acos(z), given the square roots of 1 - z and 1 + z.
fn _asin_height(z, below, above) {
  var height = asinh(re(below) * im(above) - im(below) * re(above))
  if _is_far(z) { height = _log_of_extreme_modulus(z) + log(2) }
  return _copysign(height, im(z))
}

# 1 for the cut beyond 1, -1 for that beyond -1, and 0 for neither.
fn _cut_passed(z) = abs(_turns(1 - re(z), im(z))) - abs(_turns(1 + re(z), im(z)))

fn _complex_asin(z) {
  let below = _principal_sqrt(complex(1 - re(z), -im(z)))
  let above = _principal_sqrt(complex(1 + re(z), im(z)))
  var angle = atan2(re(z), re(below) * re(above) - im(below) * im(above))
  if _is_far(z) { angle = if re(z) == 0 and isnan(z) then re(z) else atan2(re(z), abs(im(z))) }
  let w = complex(angle, _asin_height(z, below, above))
  let side = _cut_passed(z)
  return if side == 0 then w else side * pi - w
}

fn _principal_acos(z) {
  let below = _principal_sqrt(complex(1 - re(z), -im(z)))
  let above = _principal_sqrt(complex(1 + re(z), im(z)))
  var angle = 2 * atan2(re(below), re(above))
  if _is_far(z) { angle = if re(z) == 0 and isnan(z) then pi / 2 else atan2(abs(im(z)), re(z)) }
  return complex(angle, -_asin_height(z, below, above))
}

fn _complex_acos(z) {
  let w = _principal_acos(z)
  let side = _cut_passed(z)
  return if side == 0 then w else (1 - side) * pi - w
}

fn _complex_asinh(z) = _swap_parts(_complex_asin(_swap_parts(z)))

fn _complex_acosh(z) {
  let turned = _principal_acos(z)
  let w = complex(abs(im(turned)), _copysign(re(turned), im(z)))
  let turns = _turns(re(z) + 1, im(z))
  let is_past = _turns(re(z) - 1, im(z)) != 0
  return if turns != 0 then w + complex(0, 2 * pi * turns) else if is_past then -w else w
}

fn _far_atanh(z) {
  let half_modulus = hypot(re(z) / 2, im(z) / 2)
  var inverse = conj(z) / 4 / half_modulus / half_modulus
  if _is_infinite(z) or re(z) == 0 and isnan(z) { inverse = complex(_copysign(0, re(z)), 0) }
  return complex(re(inverse), if isnan(im(z)) then nan else _copysign(pi / 2, im(z)) + im(inverse))
}

fn _complex_atanh(z) {
  let x = abs(re(z))
  let y = im(z)
  let from_pole = _sum_of_squares(complex(1 - x, y))
  var w = complex(_copysign(log1p(4 * x / from_pole) * 0.25, re(z)), atan2(2 * y, (1 - x) * (1 + x) - y * y) * 0.5)
  if not 2^-100 < from_pole < 2^100 {
    w = if from_pole < 1 then complex(_copysign((log(2) - log(hypot(1 - x, y))) / 2, re(z)), im(w)) else _far_atanh(z)
  }
  let turns = _turns((1 - re(z)) * (1 + re(z)), y)
  return if turns == 0 then w else w + complex(0, pi * turns)
}

fn _complex_atan(z) = _swap_parts(_complex_atanh(_swap_parts(z)))

# By repeated squaring, for |n| < 128. A constant n leaves only the products.
fn _whole_power(z, n) {
  var power: complex = 1
  var is_empty = true
  var square = z
  var left = abs(n)
  for bit in 0..7 {
    let half = floor(left * 0.5)
    if left > 2 * half {
      power = if is_empty then square else power * square
      is_empty = false
    }
    square = square * square
    left = half
  }
  if n < 0 { power = _complex_divide(1, power) }
  return power
}

# Only constants and ints are worked out exactly, and neither has a derivative. For |x| < 2^59.
fn _is_exact(x) = x + 1152921504606846976 + 1 != x + 1152921504606846976

fn _log_of_base(a) = if _is_complex(a) then _complex_log(a) else complex(log(abs(re(a))), if re(a) < 0 then pi else 0)

# As in NumPy, a whole exponent below 100 gives products, and a constant 1/2 the square root.
fn _complex_power(a, b) {
  let base = complex(re(a), im(a))
  let is_whole = b == round(re(b)) and abs(re(b)) < 100
  let whole = if is_whole then round(re(b)) else 0
  var power: complex = 1
  if is_whole { power = _whole_power(base, whole) }
  if b == 1/2 and _is_exact(b) {
    power = _complex_sqrt(base)
  } else if not is_whole or (not _is_exact(b) and a != 0 and isfinite(a) and isfinite(power)) {
    # For a whole exponent this is exactly 1, but it carries the derivative by the exponent.
    let rest = _complex_exp((b - whole) * _log_of_base(a))
    power = if is_whole then power * rest else rest
    if a == 0 { power = if re(b) > 0 then 0 else complex(nan, nan) }
  }
  return power
}
