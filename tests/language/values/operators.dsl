model operators {
  param two = 2
  param seven: int = 7
  param zero = 0
  param tenth = 0.1
  param yes = true
  param u = uniform(-100, 100)
  state y; y' = 0; solve { t1 = 0 }

  output precedence = [-two^2 == -4, two^3^2 == 512, two^-2 == 0.25, two**3 == 8, 1 + two * 3 == 7, 8 / two / 2 == 2]
  output logic = [not two > 3, yes or not yes and not yes, (if yes then 1 else 2 + 10) == 1, yes == true]
  output chains = [1 < two < 3, not (1 < two < 2), 1 <= two <= 2 < seven]
  output exact_literals = [0.1 + 0.2 == 0.3 + zero, tenth + 0.2 != 0.3, 1/2 == 0.5, 1_000 == 1e3, .5 == 5.e-1]
  output floor_division = [seven // 2, -seven // 2, seven // -2, -seven // -2] == [3, -4, -4, 3]
  output remainders = [seven % 3, -seven % 3, seven % -3, -seven % -3, seven % 7] == [1, 2, -2, -1, 0]
  output real_division = [1 // tenth, -7.5 // two, -7.5 % two, 7.5 % -two, 1 // zero] == [9, -4, 0.5, -0.5, inf]
  output identity = abs(u // 3 * 3 + u % 3 - u) < 1e-13 and 0 <= u % 3 < 3
  output rounding = round([0.5, 1.5, 2.5, -2.5, 2^52 + 1] + zero) == [0, 2, 2, -2, 2^52 + 1]
  output whole_parts = [floor(u) <= u < floor(u) + 1, ceil(u) - 1 < u <= ceil(u), int(u) == sign(u) * floor(abs(u))]
  output signed_zero = [1 / -0.0 == -inf, 1 / ceil(-tenth) == -inf, 1 / -zero == -inf]
  output signs = [sign(-two) == -1, sign(zero) == 0, sign(seven) == 1, isnan(sign(zero / zero)), abs(-seven) == 7]
  let bad = zero / zero
  output nan_spreads = isnan([min(bad, 1), min(1, bad), max(bad, two), max(two, bad), clamp(bad, 0, 1), max(nan, two)])
  output nan_in_arrays = isnan([max([bad, two, u]), max([two, bad, u]), min([two, u, bad]), sum([two, bad])])
  output finiteness = [isfinite(u), not isfinite(bad), not isfinite(1 / zero), bad != bad, not (bad < 1)]
  output powers = [(-two)^3 == -8, isnan((-two)^1.5), zero^0 == 1, (-1 / zero)^1.5 == inf, isnan(sqrt(-two)^2)]
  output roots = [sqrt(sqrt(2) * sqrt(2) - 2) == zero, sqrt(1 - 2 * (1 / 2^0.5)^2) == zero]
  output continued = (two +
    1) * [1,
    2,][1] ==
    if yes then
      6 else
      0
}
