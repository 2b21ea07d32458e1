model pendulum {
  state x = 1; state y; state u; state v; state tension
  x' = u; y' = v
  u' = -tension * x; v' = -tension * y - 9.81
  0 = x^2 + y^2 - 1  # expect error[index]: no constraint determines `tension`
  solve { t1 = 1 }
}
