# Robertson's three reactions, with the balance of mass in place of the third equation.
model robertson_dae {
  param k = [0.04, 3e7, 1e4]
  state a = 1
  state b = 0
  state c = 0

  let decay = k[0] * a - k[2] * b * c
  a' = -decay
  b' = decay - k[1] * b^2
  0 = a + b + c - 1

  solve { t1 = 1e5 }
}
