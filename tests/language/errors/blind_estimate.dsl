# The midpoint stage is taken twice, and the estimate is their difference.
tableau twin {
  order = 2
  embedded_order = 2
  a = [[1/2], [0, 1/2]]
  b = [0, 0, 1]
  b_hat = [0, 1, 0]
}

model forced {
  state x[2]
  x[0]' = x[1]
  x[1]' = cos(t)           # expect warning[blind-estimate]: `x[1]` depends on time alone, and `twin`
  solve { method = twin; t1 = 1 }
}

model own_clock {
  state clock
  state y
  clock' = 1
  y' = cos(clock)          # expect warning[blind-estimate]: use `method = dop853`
  solve { method = rkf78; t1 = 1 }
}

model coupled { state y; y' = cos(t) - y; solve { method = rkf78; t1 = 1 } }
model sighted { state y; y' = cos(t); solve { method = dop853; t1 = 1 } }
model fixed { state y; y' = cos(t); solve { method = rkf78; t1 = 1; dt = 0.1 } }
