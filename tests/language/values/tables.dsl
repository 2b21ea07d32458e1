const knots = [0, 1, 3, 4]
const many = linspace(0, 4, 41)

fn near(a, b) = all(abs(a - b) <= 1e-14 * (1 + abs(b)))
fn tent(x) = if x < 1 then 2 * max(x, 0) else if x < 3 then 3 - x else 0

# Both reproduce a line. On even knots, the harmonic mean of two secants of x^2 is x - h^2 / (4 x).
kernel tables {
  param x = uniform(-1, 5)
  param inside = uniform(0, 4)
  param gain = uniform(1, 2)

  output constants = near(interp(x, knots, [0, 2, 0, 0]), tent(x))
  output own_values = near(interp(x, knots, gain * [0, 2, 0, 0]), gain * tent(x))
  output own_knots = near(interp(gain * x, gain * knots, [0, 2, 0, 0]), tent(x))
  output own_long_table = near(interp(gain * inside, gain * many, 3 * many), 3 * inside)
  output at_several = near(interp([x, inside], knots, [0, 2, 0, 0]), [tent(x), tent(inside)])
  output complex_values = near(interp(x, knots, [0, 2i, 0, 0]), tent(x) * 1i)
  output one_knot = interp(x, [2], [gain]) == gain and interp(x, [2], [7]) == 7
  output beside_infinity = interp(1, knots, [0, 2, inf, 0]) == 2 and isnan(interp(nan * x, knots, knots))

  output between_infinities = all(interp([0.5, 2, 3.5], knots, [0, -inf, -inf, 1]) == -inf)

  output line = near(pchip(inside, knots, 2 * knots + 1), 2 * inside + 1) and near(pchip(inside, many, gain * many), gain * inside)
  output outside = isnan(pchip(x, knots, knots)) == (x < 0 or x > 4)
  output fitted_or_not = near(pchip(inside, knots, gain * [0, 2, 1, 5]), gain * pchip(inside, knots, [0, 2, 1, 5]))
  param knot = 2
  output slope_at_a_knot = near(diff(pchip(knot, [0, 1, 2, 3, 4], [0, 1, 4, 9, 16]), knot), 2 * (knot - 1 / (4 * knot)))
  output bins = digitize(x, knots) == sum(int(knots <= x)) and digitize(x, gain * many) == sum(int(gain * many <= x))
  output bins_at_knots = all(digitize([-1, 0, 3, 4], knots) == [0, 1, 3, 4]) and digitize(x, [2]) == int(x >= 2)
  output by_values = near(diff(interp(x, knots, gain * [0, 2, 0, 0]), gain), tent(x))
  output table_of_a_table = near(interp(x, knots, interp(knots, [0, 4], [0, 8])), 2 * clamp(x, 0, 4))

  param cell: int = int(uniform(0, 4))
  output spline_through_cells = all([near(spline([3, 1, 4, 2], cell - 8, order), [3, 1, 4, 2][cell]) for order in 0..=5])
  output spline_slope = near(diff(spline([0, 2, 0, 0], inside, 1), inside), if inside < 1 then 2 else if inside < 2 then -2 else 0)
}
