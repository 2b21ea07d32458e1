model m {
  array levels[n]
  state x = 0
  x' = sum(1 for i in 0..n if x < levels[i])   # expect warning[switch-in-loop]: cannot land on it
  solve { t1 = 1 }
}
