# Two genes that repress each other, after Gardner, Cantor and Collins, Nature 403 (2000), 339-342. Which of
# the two steady states a cell settles in depends on where it starts.
model toggle {
  param strength = 10
  state u = uniform(0, 10)
  state v = uniform(0, 10)

  u' = strength / (1 + v^2) - u
  v' = strength / (1 + u^2) - v

  output sensitivity = diff(u, strength)
  solve { t1 = inf }
}
