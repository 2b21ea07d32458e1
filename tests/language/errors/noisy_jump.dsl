model relay {
  param level = 0
  noise w
  state x
  x' = (if x < level then 1 else -1) + w  # expect error[noise]: no derivative can follow a jump
  output by_level = diff(x, level)
  solve { t1 = 1; dt = 0.1 }
}
