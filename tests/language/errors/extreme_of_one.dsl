model m {
  state y = 0
  y' = 1
  output last = max(y)   # expect warning[extreme-of-one]: `peak(x)`
  solve { t1 = 5 }
}
