const n = 100

model equations {
  param rate = uniform(0.5, 1)
  # The slowest mode of the heat equation on a grid decays as one exponential.
  let mode = [sin(pi * (i + 1) / (n + 1)) for i in 0..n]
  state heat = mode
  state start = 2 * t
  state follows = start + 1
  state m[2, 2] = [[1, 2], [3, 4]]
  state arms = 1

  for i in 0..n {
    let left = if i > 0 then heat[i - 1] else 0
    if i < n - 1 { heat[i]' = rate * (left - 2 * heat[i] + heat[i + 1]) } else { heat[i]' = rate * (left - 2 * heat[i]) }
  }
  start' = 0
  follows' = t
  m[.., 0]' = -m[.., 0]
  m[0..2, 1]' = 1
  if rate > 0.75 { arms' = arms } else { arms' = -arms }

  output decay = exp(-4 * rate * sin(pi / (2 * (n + 1)))^2)
  output diffuses = max(abs(heat - decay * mode)) < 1e-9
  output initial_values = [start == 2, abs(follows - 4.5) < 1e-12]
  output columns = abs(m - [[exp(-1), 3], [3 * exp(-1), 5]]) < 1e-9
  output branches = abs(arms - exp(sign(rate - 0.75))) < 1e-9
  solve { t0 = 1; t1 = 2; rtol = 1e-11; atol = 1e-11 }
}
