# Robertson's three reactions, with each rate known to within a factor of 2.
model robertson {
  param k = [0.04, 3e7, 1e4] * [2^uniform(-1, 1) for i in 0..3]
  state y = [1, 0, 0]

  let decay = k[0] * y[0] - k[2] * y[1] * y[2]
  let pairing = k[1] * y[1]^2
  y' = [-decay, decay - pairing, pairing]

  solve { method = rodas4; t1 = 1e5 }
}
