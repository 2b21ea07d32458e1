# A damped pendulum, let go from a random angle.
model pendulum {
  param length = 1
  param damping = 0.1
  state angle = uniform(0, 3)
  state rate = 0

  let pull = 9.81 / length
  angle' = rate
  rate' = -pull * sin(angle) - damping * rate

  output energy = rate^2 / 2 + pull * (1 - cos(angle))
  solve { t1 = 10; rtol = 1e-9 }
}
