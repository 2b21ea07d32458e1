# The distributions of random draws. Each is its quantile function at one `u` between 0 and 1, so that evenly spread
# `u` give evenly spread draws. All of this file is worked out in f64, whatever the precision of the run.

fn _is_number(x) = _is_exact(x) or isfinite(x)
fn _is_size(x) = x >= 0 and _is_number(x)

# Wichura's algorithm AS 241 (Applied Statistics 37, 1988), with the coefficients as in Python's `statistics`.
fn _horner(x, c) = ((((((c[0] * x + c[1]) * x + c[2]) * x + c[3]) * x + c[4]) * x + c[5]) * x + c[6]) * x + c[7]

fn _normal_quantile(u) {
  let q = u - 0.5
  if abs(q) <= 0.425 {
    let r = 0.180625 - q * q
    return q * _horner(r, [2.5090809287301226727e3, 3.3430575583588128105e4, 6.7265770927008700853e4,
      4.5921953931549871457e4, 1.3731693765509461125e4, 1.9715909503065514427e3, 1.3314166789178437745e2,
      3.3871328727963666080]) / _horner(r, [5.2264952788528545610e3, 2.8729085735721942674e4,
      3.9307895800092710610e4, 2.1213794301586595867e4, 5.3941960214247511077e3, 6.8718700749205790830e2,
      4.2313330701600911252e1, 1])
  }
  let r = sqrt(-log(min(u, 1 - u)))
  let size = if r <= 5 then
    _horner(r - 1.6, [7.74545014278341407640e-4, 2.27238449892691845833e-2, 2.41780725177450611770e-1,
      1.27045825245236838258, 3.64784832476320460504, 5.76949722146069140550, 4.63033784615654529590,
      1.42343711074968357734]) / _horner(r - 1.6, [1.05075007164441684324e-9, 5.47593808499534494600e-4,
      1.51986665636164571966e-2, 1.48103976427480074590e-1, 6.89767334985100004550e-1, 1.67638483018380384940,
      2.05319162663775882187, 1]) else
    _horner(r - 5, [2.01033439929228813265e-7, 2.71155556874348757815e-5, 1.24266094738807843860e-3,
      2.65321895265761230930e-2, 2.96560571828504891230e-1, 1.78482653991729133580, 5.46378491116411436990,
      6.65790464350110377720]) / _horner(r - 5, [2.04426310338993978564e-15, 1.42151175831644588870e-7,
      1.84631831751005468180e-5, 7.86869131145613259100e-4, 1.48753612908506148525e-2,
      1.36929880922735805310e-1, 5.99832206555887937690e-1, 1])
  return _copysign(size, q)
}

fn _allows_lognormal(mean, sigma) = all(_is_size(sigma) and _is_number(mean))
fn _lognormal(u, mean, sigma) = exp(mean + sigma * _normal_quantile(u))

fn _allows_exponential(scale) = all(_is_size(scale))
fn _exponential(u, scale) = -log1p(-u) * scale

fn _allows_loguniform(lo, hi) = all(lo > 0 and lo <= hi and _is_number(hi))
fn _loguniform(u, lo, hi) = clamp(exp(log(lo) + u * (log(hi) - log(lo))), lo, hi)

# The normal's density over its upper tail, by Laplace's continued fraction, for `z` from 30 on.
fn _hazard(z) = z + 1 / (z + 2 / (z + 3 / (z + 4 / (z + 5 / (z + 6 / z)))))
fn _cumulative_hazard(z, past) = past * (z + past / 2) + log(_hazard(z + past) / _hazard(z))

# How far past `z` the quantile lies, where the tail itself would underflow.
fn _far_in_tail(u, z, width) {
  let wanted = -log1p(u * expm1(-_cumulative_hazard(z, width)))
  var past = wanted / z
  for i in 0..4 { past -= (_cumulative_hazard(z, past) - wanted) / _hazard(z + past) }
  return past
}

fn _upper_tail(z) = erfc(z / sqrt(2)) / 2

# For an interval whose middle is not below the mean. Over a narrow one the density is an exponential.
fn _truncated_above(u, mean, sd, lo, hi) {
  let a = clamp((lo - mean) / sd, -100, 1e150)
  let b = min((hi - mean) / sd, 100)
  let width = (hi - lo) / sd
  if width < 1e-5 {
    let fall = (a + width / 2) * width
    return lo + (hi - lo) * (if fall < 1e-20 then u else -log1p(u * expm1(-fall)) / fall)
  }
  if a > 30 { return lo + sd * _far_in_tail(u, a, min(width, 10)) }
  let above = (1 - u) * _upper_tail(a) + u * _upper_tail(b)
  let below = (1 - u) * _upper_tail(-a) + u * _upper_tail(-b)
  return mean + sd * (if above < below then -1 else 1) * _normal_quantile(min(above, below))
}

fn _allows_truncated_normal(mean, sd, lo, hi) =
  all(sd > 0 and lo <= hi and _is_number(sd) and _is_number(mean) and lo < inf and hi > -inf)
fn _truncated_normal(u, mean, sd, lo, hi) {
  let is_below = mean - lo > hi - mean
  let side = if is_below then -1.0 else 1.0
  let x = _truncated_above(if is_below then 1 - u else u, side * mean, sd, if is_below then -hi else lo,
                           if is_below then -lo else hi)
  return clamp(side * x, lo, hi)
}

# The gamma is a beta whose second shape is this large, and the Poisson is a binomial of this many trials.
const _countless = 2.0^100
# From this shape or variance on, the expansion of Cornish and Fisher misplaces about 1e-9 of the probability.
const _nearly_normal = 1e5

fn _cornish_fisher(u, skew, kurtosis) {
  let z = _normal_quantile(u)
  return z + skew * (z * z - 1) / 6 + z * (kurtosis * (z * z - 3) / 24 - skew * skew * (2 * z * z - 5) / 36)
}

# What Stirling's formula lacks of `lgamma(x)`, for `x` from 20 on.
fn _stirling_error(x) {
  let w = 1 / (x * x)
  return (1/12 - w * (1/360 - w * (1/1260 - w * (1/1680 - w / 1188)))) / x
}

fn _log_beta(a, b) {
  let small = if a < b then a else b
  let large = if a < b then b else a
  if large < 20 { return lgamma(small) + (lgamma(large) - lgamma(small + large)) }
  return lgamma(small) + small - (large - 0.5) * log1p(small / large) - small * log(small + large) +
    _stirling_error(large) - _stirling_error(small + large)
}

# x^a * y^b / B(a, b) over the incomplete beta function, where y = 1 - x, for `x` up to (a + 1) / (a + b + 2). The
# continued fraction is that of DiDonato and Morris (ACM TOMS 18, 1992), summed by Steed's method. A whole `b` ends
# it early, but not its derivative, so `bound` is what the last term would have been without that.
fn _beta_fraction(a, b, x, y) {
  let lead = a * y - b * x + 1
  var total = lead * (a / (a + 1))
  var ratio = 0.0
  var term = 1.0
  var bound = 1.0
  for i in 0..2000 {
    let m = i + 1.0
    let share = x / (a + (2 * i + 1))
    let factor = m * ((a + i) / (a + (2 * i + 1))) * ((a + b + i) * share) * x
    let numerator = factor * (b - m)
    let next = 1 / (m + m * ((b - m) * share) + (a + m) / (a + 2 * m + 1) * (lead + m * (1 + y)) + numerator * ratio)
    let weight = if i == 0 then next else -next * ratio
    term *= numerator * weight
    bound *= factor * max(abs(b - m), 1) * abs(weight)
    total += term
    ratio = next
    if not (bound > 2^-52 * total) { break }
  }
  return total
}

# The probability below the `x` whose logit is `t`, and its derivative by `t`, both as logarithms. Last comes
# the rounding of a probability that is 1 less the other tail.
fn _beta_below(t, a, b, log_beta) {
  let small = exp(if t < 0 then t else -t)
  let x = (if t < 0 then small else 1) / (1 + small)
  let y = (if t < 0 then 1 else small) / (1 + small)
  let density = (if t < 0 then a else -b) * t - (a + b) * log1p(small) - log_beta
  let is_low = (b + 1) * x <= (a + 1) * y
  let tail = density - log(_beta_fraction(if is_low then a else b, if is_low then b else a,
                                          if is_low then x else y, if is_low then y else x))
  return [if is_low then tail else log(max(-expm1(tail), 2^-60)), density, if is_low then 0 else 2^-49]
}

# With shapes of 1 or more it is formula 26.5.22 of Abramowitz and Stegun, and otherwise the asymptote of one end.
fn _guess_logit(u, a, b, log_beta) {
  let least = (log(u) + log(a) + log_beta) / a
  if a < 1 and (b >= 1 or u * (a + b) < b) { return least }
  if b < 1 { return -(log1p(-u) + log(b) + log_beta) / b }
  let z = -_normal_quantile(u)
  let h = 2 / (1 / (2 * a - 1) + 1 / (2 * b - 1))
  let l = (z * z - 3) / 6
  let w = z * sqrt(h + l) / h - (1 / (2 * b - 1) - 1 / (2 * a - 1)) * (l + 5/6 - 2 / (3 * h))
  return max(log(a) - log(b) - 2 * w, least)
}

# The logit of the beta's quantile. Its density is log-concave, so Newton's method on the logarithm of the nearer
# tail can overshoot only outwards. Such steps are shortened as an exponential tail needs.
fn _beta_logit(u, first, second) {
  let p = min(u, 1 - u)
  let a = if u < 0.5 then first else second
  let b = if u < 0.5 then second else first
  let log_beta = _log_beta(a, b)
  var t = clamp(_guess_logit(p, a, b, log_beta), -1e300, 1e300)
  for i in 0..100 {
    # Out here the asymptote is exact.
    if not (abs(t) < 1500) { break }
    let below = _beta_below(t, a, b, log_beta)
    let miss = log(p) - below[0]
    let step = miss * exp(min(below[0] - below[1], 100))
    t += if step < 0 then -log1p(-step) else min(step, 50)
    if not (abs(miss) > 1e-8 and abs(exp(below[0]) - p) >= below[2]) { break }
  }
  return if u < 0.5 then t else -t
}

fn _allows_gamma(shape, scale) = all(_is_size(shape) and _is_size(scale))
fn _gamma(u, shape, scale) {
  if shape >= _nearly_normal { return (shape + sqrt(shape) * _cornish_fisher(u, 2 / sqrt(shape), 6 / shape)) * scale }
  return if shape < 1e-30 then 0 else exp(_beta_logit(u, shape, _countless) + log(_countless)) * scale
}

fn _allows_beta(a, b) = all(a > 0 and b > 0 and _is_number(a) and _is_number(b))
fn _beta(u, a, b) {
  let p = 1 / (1 + b / a)
  let q = 1 / (1 + a / b)
  if min(a, b) >= _nearly_normal {
    let w = p / a
    let spread = w / (p * q)
    let skew = 2 * (q - p) * sqrt(spread * (1 + w)) / (1 + 2 * w)
    let kurtosis = 6 * ((q - p)^2 * (1 + w) * spread - w * (1 + 2 * w)) / ((1 + 2 * w) * (1 + 3 * w))
    return p + p * q * sqrt(spread / (1 + w)) * _cornish_fisher(u, skew, kurtosis)
  }
  if min(a, b) < 1e-30 { return if u < q then 0 else 1 }
  let t = _beta_logit(u, a, b)
  let small = exp(if t < 0 then t else -t)
  return if t < 0 then small / (1 + small) else 1 - small / (1 + small)
}

# The least count of successes whose cumulative probability reaches `u`, for `p` up to 1/2. The search starts from 0
# if they are few, and otherwise from the expansion, which is seldom off by more than one.
fn _successes(u, n, p, mean) {
  let odds = p / (1 - p)
  var k = 0.0
  var mass = exp(n * log1p(-p))
  var excess = mass - u
  if mean > 40 {
    let variance = mean * (1 - p)
    let sd = sqrt(variance - 1/12)
    let z = _cornish_fisher(u, (1 - 2 * p) * (variance / (variance - 1/12)) / sd, (1 - 6 * p * (1 - p)) / variance)
    k = clamp(round(mean + sd * z), 0, n - 1)
    if variance >= _nearly_normal { return k }
    # The nearer tail keeps its digits.
    let is_low = u < 0.5
    let tail = _beta_below((if is_low then -1 else 1) * log(odds), if is_low then n - k else k + 1,
                           if is_low then k + 1 else n - k, _log_beta(k + 1, n - k))
    mass = exp(tail[1]) / (p * (n - k))
    excess = if is_low then exp(tail[0]) - u else (1 - u) - exp(tail[0])
  }
  let goes_up = excess < 0
  for i in 0..200 {
    if goes_up {
      if not (excess < 0 and k < n and (k < mean or mass > 2^-56)) { break }
      mass *= odds * (n - k) / (k + 1)
      excess += mass
      k += 1
    } else {
      if not (excess >= mass and k > 0) { break }
      excess -= mass
      mass *= k / (odds * (n - k + 1))
      k -= 1
    }
  }
  return k
}

fn _allows_poisson(lam) = all(lam >= 0 and lam <= 9e18)
fn _poisson(u, lam) = int(_successes(u, _countless, lam / _countless, lam))

fn _allows_binomial(n, p) = all(n >= 0 and n <= 9e18 and floor(n) == n and p >= 0 and p <= 1)
fn _binomial(u, n, p) {
  let rarer = min(p, 1 - p)
  let k = int(_successes(if p > 0.5 then 1 - u else u, real(n), rarer, n * rarer))
  return if p > 0.5 then int(n) - k else k
}
