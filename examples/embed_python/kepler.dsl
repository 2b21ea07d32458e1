# A body about a centre of attraction. With mu = 1 and a semi-major axis of 1, the period is 2 pi.
model kepler {
  param mu = 1
  state r = [1, 0, 0]
  state v = [0, 1, 0]
  r' = v
  v' = -mu * r / norm(r)^3
  solve { t1 = 2 * pi; method = rkf78; rtol = 1e-11; atol = 1e-11 }
}
