# The largest Lyapunov exponent of the Lorenz system: how fast two nearby solutions part. It is positive
# where the motion is chaotic.
model lyapunov {
  param sigma = 10
  param rho = 28
  param beta = 8 / 3
  state u[3] = [1, 1, 1]
  state nudge[3] = [1, 0, 0]  # the direction to a nearby solution
  state growth = 0            # the logarithm of its distance

  u' = [sigma * (u[1] - u[0]), u[0] * (rho - u[2]) - u[1], u[0] * u[1] - beta * u[2]]

  let stretched = diff(u', u) @ nudge
  let rate = dot(nudge, stretched) / dot(nudge, nudge)
  nudge' = stretched - rate * nudge
  growth' = rate

  output exponent = growth / t
  solve { t1 = 500 }
}
