# Second derivatives where the first meets a pole, or a root of 0. They are right or NaN.
fn near(a, b) = all(abs(a - b) <= 1e-13 * abs(b))

kernel second_derivatives {
  param x = 0
  param v = [0, 0]
  param K = uniform(1.5, 3)
  param big = 800

  output roots = near(diff(diff([sqrt(x^4), sqrt(x^2)^2, cos(sqrt(x^2)), (K * x^3)^(2/3), hypot(x, 0)^2], x), x),
                      [2, 2, -1, 2 * K^(2/3), 2])
  output root_with_a_factor = near(diff(diff(sqrt(x^2 * (1 + K * x)), x), x), K)
  output powers_of_a_norm = all(diff(diff(norm(v)^2, v), v) == [[2, 0], [0, 2]]) and all(diff(diff(norm(v)^3, v), v) == 0)
  output poles = near(diff(diff([1 / (1 + K / x), 1 / (1 + (K / x)^2)], x), x), [-2, 2] / K^2)
  output mixed = near(diff(diff(1 / (1 + K / x), x), K), -1 / K^2)
  output flat = all(diff(diff([sqrt(max(-K, 0)), exp(-K / x), sqrt(x * K)], K), K) == 0)
  output by_an_exponent = diff(diff(1 / (1 + (2 / x)^K), K), K) == 0
  output overflow = diff(diff(1 / (1 + exp(big)), big), big) == 0
  output none_at_a_cone = all(isnan(diff(diff(norm(v) * v[0], v), v))) and isnan(diff(diff(hypot(v[0], v[1]), v), v)[0, 1])
  output unknown = isnan(diff(diff(sqrt(x^4 + v[0]^4), x), x))
}
