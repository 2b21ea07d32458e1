fn speed(x) = x'                 # expect error[type]: pass the derivative in

model places {
  param k = 1
  state x = 1
  x' = -k * x
  param rate = x'                # expect error[misplaced]: cannot use a state
  state v = x'                   # expect error[misplaced]: an initial value cannot use a state's derivative
  output a = k'                  # expect error[type]: `k` is not a state
  output b = x''                 # expect error[syntax]: for a second derivative
  output c = (k * x)'            # expect error[syntax]: only the name of a state
  output d = y'                  # expect error[unknown-name]: `y` is not declared
  solve { t1 = 1 }
}

model implicit {
  state x; state y
  let drag = y'
  x' = 1 - drag                  # expect error[cycle]: the equation of `x` needs `x'` itself
  y' = x'
  solve { t1 = 1 }
}

model recurrence {
  state x[4]
  x[0]' = 1
  for i in 1..4 {
    x[i]' = x[i - 1]'            # expect error[cycle]: the same `for` or `if`
  }
  solve { t1 = 1 }
}

model actions {
  state x = 1; state v
  var hits = 0; var speed = 0; var g = 10
  x' = v; v' = -g
  when x < 0 { hits += 1; speed = x'; v = -x' }
  when x < 0 { if hits > 1 { v = 0 } else { speed = x' } }
  when x < 0 { v = -v; speed = x' }                  # expect error[misplaced]: after it sets `v`
  at 1 { for i in 0..2 { speed += v'; g = 0 } }      # expect error[misplaced]: after it sets `g`
  solve { t1 = 1 }
}
