# Geometric Brownian motion, as in examples/option.dsl. `W` is its Wiener path, which gives the exact solution.
model growth {
  param rate = 0.05
  param volatility = 0.2
  noise w
  state x = 100
  state W = 0
  x' = rate * x + volatility * x * w
  W' = w
  solve { t1 = 1; dt = 1 / 64 }
}
