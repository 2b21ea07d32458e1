fn near(a, b) = all(abs(a - b) <= 1e-13 * (1 + abs(b)))

fn root(a) {
  var r = a + 1
  while abs(r * r - a) > 1e-15 * a { r = (r + a / r) / 2 }
  return (r + a / r) / 2
}

kernel derivatives {
  param x = uniform(0.1, 0.9)
  param y = uniform(1.5, 3)
  param tied = 3 * x + normal(0, 1)
  param zero = 0
  param v = uniform([1, 2, 3], 4)
  param long = uniform(zeros(40), 1)
  param turns: int = int(uniform(0, 9))

  output arithmetic = near(diff([x + y, y - x, x * x * y, y / x, -x, x % 0.25, y % x], x), [1, -1, 2 * x * y, -y / x^2, -1, 1, -(y // x)])
  output powers = near(diff([x^3, x^y, y^x, sqrt(x), cbrt(x), hypot(x, y), (-x)^2], x),
                       [3 * x^2, y * x^(y - 1), y^x * log(y), 0.5 / sqrt(x), x^(-2/3) / 3, x / hypot(x, y), 2 * x])
  output logarithms = near(diff([exp(x), expm1(x), log(x), log1p(x), log2(x), log10(x)], x),
                           [exp(x), exp(x), 1 / x, 1 / (1 + x), 1 / (x * log(2)), 1 / (x * log(10))])
  output angles = near(diff([sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, y), atan2(y, x)], x),
                       [cos(x), -sin(x), cos(x)^-2, (1 - x^2)^-0.5, -(1 - x^2)^-0.5, 1 / (1 + x^2), y / (x^2 + y^2), -y / (x^2 + y^2)])
  output hyperbolas = near(diff([sinh(x), cosh(x), tanh(x), asinh(x), acosh(x + 1), atanh(x), erf(x), erfc(x)], x),
                           [cosh(x), sinh(x), 1 - tanh(x)^2, (1 + x^2)^-0.5, (x^2 + 2 * x)^-0.5, 1 / (1 - x^2),
                            2 / sqrt(pi) * exp(-x^2), -2 / sqrt(pi) * exp(-x^2)])
  output tiny_slopes_keep_their_digits = near(diff(tanh(x + 30), x) * exp(2 * (x + 30)), 4)
  output kinks = near(diff([abs(x - 0.5), min(x, 0.5), max(x, 0.5), clamp(3 * x, 1, 2)], x),
                      [sign(x - 0.5), real(x < 0.5), real(x > 0.5), if 1 < 3 * x < 2 then 3 else 0])
  output flat = all(diff([floor(9 * x), round(x), int(9 * x), sign(zero * x), y, 7], x) == 0) and diff(sign(zero), zero) == 0
  output untaken_arm = near(diff(if x > 0.5 then sqrt(x - 0.5) else x, x), if x > 0.5 then 0.5 / sqrt(x - 0.5) else 1)
  output still_at_a_cusp = diff(sqrt(max(-x, 0)), x) == 0 and all(diff(norm(zero * v) * (zero * v), zero) == 0)
  output at_a_cone = diff(hypot(zero, 0) * zero, zero) == 0 and diff(abs(complex(3 * zero, 4 * zero)), zero) == 5
  output steep_at_a_cusp = diff(sqrt(zero), zero) == inf
  output powers_of_zero = diff(zero^y, y) == 0 and diff(zero^real(turns), zero) == real(turns == 1)
  output of_nan = isnan(diff(log(-x), x))

  output through_a_default = diff(tied, x) == 3 and diff(tied, tied) == 1 and diff(x, tied) == 0
  output jacobian = all(diff([v[0] * v[1], v[2]], v) == [[v[1], v[0], 0], [0, 0, 1]])
  output by_many = near(diff(sum(long^2), long), 2 * long) and near(diff(x * long, x), long)
  output complex_value = near(diff((x + 2i) * (y - x * 1i), x), y - x * 1i - 1i * (x + 2i))

  output first = diff(sin(x * y), x)
  output second = near(diff(first, x), -y^2 * sin(x * y)) and near(diff(diff(sin(x * y), x), y), cos(x * y) - x * y * sin(x * y))
  output second_where_first_is_zero = near(diff(diff(sqrt(1 + zero^2), zero), zero), 1)

  var power = 1
  var history[40]
  var count: int = 0
  while count < turns {
    power *= x
    history[count] = power
    count += 1
  }
  output through_steps = near(diff(power, x), turns * x^(turns - 1))
  output through_memory = near(diff(sum(history), x), sum(k * x^(k - 1) for k in 1..=turns))
  output through_a_while = near(diff(root(y), y), 0.5 / sqrt(y))
}
