fn near(a, b) = all(abs(a - b) <= 1e-15 * abs(b))

kernel extreme_sizes {
  param size = [1e200, 1e-200, 1, 2^-1070, 1e307][int(uniform(0, 5))]
  param huge = 1.5e308
  param zero = 0

  output norms = near([norm([3, -4] * size), norm([3i, 4] * size), norm([[0, 3], [4, 0]] * size)], 5 * size)
  output long_norm = near(norm(zeros(64) + size), 8 * size)
  output special_norms = norm([zero, zero]) == 0 and norm([1 / zero, 1]) == inf and isnan(norm([zero / zero, huge]))
  output slope_of_norm = size < 1e-300 or near(diff(norm([3, -4] * size), size), 5)
  output square_at_rest = diff(diff(norm([zero, 0]) * norm([zero, 0]), zero), zero) == 2
  output means = near(mean([huge, huge]), huge) and near(mean([huge, huge] * 1i), huge * 1i) and mean([huge, 1 / zero]) == inf
  output spaced = near(linspace(-huge, huge, 5), [-1, -0.5, 0, 0.5, 1] * huge)
  output complex_numbers = near(abs((3 + 4i) * size), 5 * size) and near((3 + 4i) * size / ((2 + 1i) * size), 2 + 1i)
}
