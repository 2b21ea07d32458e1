model m {
  state y = 0
  var mode = 0
  let pulse = if 1 < t < 2 then 100 else 0
  y' = 1 + pulse
  when y == 0.5 { mode = 1 }
  when mode == 1 or floor(t) == 3 { mode = 2 }
  output shared = peak(pulse + abs(y - t))
  output own = peak(t % 1.5)
  output last = max(y)         # expect warning[extreme-of-one]: `peak(x)`
  solve { t1 = 5 }
}
