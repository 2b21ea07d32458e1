# The largest Lyapunov exponent of a driven Duffing oscillator.
# kernelc run duffing.dsl --sweep force=0.2:0.65:256 --sweep omega=0.8:1.6:256 --keep lyapunov
# With force=0.2: x = 0.568389, v = 0.412727, lyapunov = -0.149096.
model duffing {
  param force = 0.2
  param omega = 1.2
  let period = 2 * pi / omega

  state x = 1
  state v = 0
  state nudge = [1, 0]
  var growth = 0

  x' = v
  v' = -0.3 * v + x - x^3 + force * cos(omega * t)
  nudge' = [nudge[1], (1 - 3 * x^2) * nudge[0] - 0.3 * nudge[1]]

  at k * period for k in 1..=300 {
    if k > 100 { growth += log(norm(nudge)) }
    nudge /= norm(nudge)
  }

  output lyapunov = growth / (200 * period)

  solve { method = tsit5; t1 = 300 * period; rtol = 1e-9; atol = 1e-9 }
}
