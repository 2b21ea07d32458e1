# Values that are finite though a step on the way is 0, huge or infinite. Expected values are from the same functions,
# written by hand with no pole or root.
fn near(a, b) = all(abs(a - b) <= 1e-13 * abs(b))

kernel limits {
  param x = 0
  param y = 0
  param K = uniform(1.5, 3)
  param n = uniform(1.5, 4)
  param one = 1
  param big = 800
  param edge = 0.7095
  param off = inf
  # Some lanes are at the pole, and some are not.
  param u = floor(uniform(0, 2))

  let hill = 1 / (1 + (K / x)^n)
  output hill_terms = all([diff(hill, K), diff(hill, n), diff(hill, x), diff(1 / (1 + (K / x)^2), K)] == 0)
  output powers_of_zero = diff(x^n, n) == 0 and diff(x^n / (K^n + x^n), n) == 0 and diff((K / x)^-n, n) == 0
  output arrhenius = diff(exp(-K / x), K) == 0 and diff(exp(-K / x), x) == 0 and diff(0.5^(K / x), K) == 0
  output overflow = all(diff([1 / (1 + exp(big)), 1 / cosh(big), exp(-exp(big)), tanh(exp(big)), (1 + exp(big))^-n], big) == 0)
  output tangent_overflows_first = abs(diff(1 / (1 + exp(1000 * edge)), edge)) < 1e-300
  output infinite_param = diff(1 / (1 + n * off), n) == 0 and diff(atan2(K, n * off), n) == 0
  output behind_a_branch = diff(1 / (1 + (if K > 1 then (K / x)^n else exp(K))), K) == 0

  output simple_poles = near(diff([1 / (1 + K / x), 1 / (1 / x + 1 / K), 1 / (1 + (K / x)^one), (1 + K / x)^-1,
                                   1 / (1 + y + K / x + n / (2 * x)), atan(K / x)], x),
                             [1 / K, 1, 1 / K, 1 / K, 1 / (K + n / 2), -1 / K])
  output chosen_poles = near(diff([1 / (1 + (if K > 9 then exp(K) else if K > 2 then (K / x)^one else 2 * K / x)),
                                   1 / max(1, K / x), 1 / norm([1, K / x])], x), [if K > 2 then 1 else 0.5, 1, 1] / K)
  output roots_of_poles = near(diff([1 / sqrt(1 + (K / x)^2), 1 / hypot(1, K / x), (1 + (K / x)^n)^(-1 / n)], x), 1 / K)
  output log_logistic = near(diff(1 / (1 + exp(one * (log(K) - log(x)))), x), 1 / K)
  output by_lane = near(diff(1 / (1 + K / u), u), K / (K + u)^2) and near(diff(1 / (1 + K / u), K), -u / (K + u)^2)
  output two_poles = diff(1 / (1 / x + 1 / y), x) == 0
  output steep = diff(1 / (1 + (K / x)^0.5), x) == inf and diff(-1 / log(x), x) == inf
  output roots_of_zero = all(diff([x * sqrt(x), sqrt(x)^2, cbrt(x^3), sqrt(x) * sqrt(x)], x) == [0, 1, 1, 1])
}
