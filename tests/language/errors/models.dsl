model equations {
  param k = 1
  state x = 1
  state v = 0                      # expect error[missing-equation]: `v` has no equation
  state m[2, 3]                    # expect error[missing-equation]: `m[1, 2]` has no equation
  x' = v
  x' = 2                           # expect error[duplicate-equation]: `x` already has
  m[0]' = 1
  for j in 0..2 { m[1, j]' = 1 }
  solve { t1 = 1 }
}

model misuse {
  param n: int = 3
  param equal[3] = uniform(0, 1)   # expect error[draw]: would fill all
  param sized[n]                   # expect error[not-constant]: known when compiling
  state x = 1
  state count: int = 0             # expect error[type]: a state is `real`
  state y[3]
  param late = x                   # expect error[misplaced]: cannot use a state
  let noise = normal(0, 1)         # expect error[draw]: not noise
  x = 2                            # expect error[misplaced]: assignments only in a `when`
  n' = 1                           # expect error[not-assignable]: not a state
  x' = y                           # expect error[shape]: pick one element
  for i in 0..n { y[i]' = 0 }      # expect error[not-constant]: range of a model's `for`
  solve { t1 = 1 }
}

model past_the_end {
  state y[3]
  for i in 0..4 { y[i]' = 0 }      # expect error[index]: index 3 is outside
  solve { t1 = 1 }
}

model uneven_arms {
  state x = 1
  if t > 1 { x' = 1 }              # expect error[missing-equation]: do not give the same equations
  solve { t1 = 2 }
}

model unsolved {                   # A run may give the end time.
  state x = 1
  x' = 1
}

model stateless {                  # expect error[missing-equation]: has no state
  solve { t1 = 1 }
}

model long_and_off_by_one {
  state y[1000] = zeros(1000) + normal(0, 1)      # expect warning[draw]: the same random draw
  for i in 0..1000 { y[i]' = y[i + 1] }           # expect error[index]: index 1000 is outside
  solve { t1 = 1 }
}

model habits {
  k = 2                            # expect error[misplaced]: `let k = ...`
  fn f(x) = x                      # expect error[syntax]: cannot stand inside braces
  state y = f(k)
  y' = 1 if y > 0 else 2           # expect error[syntax]: `if c then a else b`
  output o = t1                    # expect error[unknown-name]: a key of `solve` is not a value
  solve { t1 = 1; method = RK45 }  # expect error[unknown-name]: `dopri5`
}
