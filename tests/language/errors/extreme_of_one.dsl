model m {
  state y = 0
  y' = 1
  output last = max(y)   # expect warning[extreme-of-one]: `peak(x)`
  output usual = mean(y) # expect warning[extreme-of-one]: the mean over time
  solve { t1 = 5 }
}
