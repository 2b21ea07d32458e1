# Noise that does not depend on the state. `W` is its Wiener path, which gives the exact solution.
model additive {
  param a = 0.1
  param b = 0.5
  noise w
  state x = 1
  state W = 0
  x' = b / sqrt(1 + t) - x / (2 * (1 + t)) + a * b / sqrt(1 + t) * w
  W' = w
  solve { t1 = 1; dt = 1 / 64 }
}
