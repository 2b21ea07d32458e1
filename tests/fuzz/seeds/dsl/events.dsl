model ball {
  param e = uniform(0.5, 0.9)
  state x = 5; state v
  var hits: int = 0
  x' = v
  v' = if t % 2 < 1 then -10 else -9
  when x < 0 { v = -e * v; hits += 1; if hits > 3 { stop } }
  at 0.5 * j for j in 1..=2 { v += 1 }
  output path = x at linspace(0, 2, 3)
  output top = peak(x)
  solve { t1 = 3; method = bs3 }
}
