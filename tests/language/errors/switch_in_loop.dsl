model m {
  array levels[n]
  state x = 0
  x' = sum(1 for i in 0..n if x < levels[i])   # expect warning[switch-in-loop]: only error control
  solve { t1 = 1 }
}
