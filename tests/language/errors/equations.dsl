model no_step {
  noise w
  state x
  x' = w
  solve { t1 = 1 }                              # expect error[missing-key]: a model with noise needs a fixed step
}

model noisy {
  noise w
  state x; state z
  x' = w
  0 = z - x                                     # expect error[misplaced]: a model with noise cannot have constraints
  output y = w                                  # expect error[misplaced]: white noise has no value at one time
  output v = x'                                 # expect error[misplaced]: only equations may use
  solve { t1 = 1; dt = 0.1 }
}

model keys {
  noise w
  state x
  x' = w
  solve {
    t1 = 1; dt = 0.1
    method = rk4                                # expect error[method]: `rk4` is not a method for noise
    calculus = stratonovitch                    # expect error[unknown-name]: did you mean `stratonovich`
  }
}

model too_few {
  state x = 1
  state y                                       # expect error[missing-equation]: one of 2 elements without an equation
  state z
  x' = z
  0 = x - y - z
}

model too_many {
  state x = 1
  x' = 1
  0 = x - 1                                     # expect error[duplicate-equation]: this constraint is one too many
}

model explicit {
  state x = 1; state z
  x' = z
  0 = z - x
  solve { t1 = 1; method = dopri5 }             # expect error[method]: cannot keep to a constraint
}

model slope_of_algebraic {
  state x = 1; state z
  x' = z'                                       # expect error[index]: `z` has no equation of its own
  0 = z - x
}

fn earlier(x) = delayed(x, 1)                   # expect error[misplaced]: `delayed` stands only in a model

model delays {
  state x[2] = 1
  state y = 1
  x' = -delayed(x, [1, 2])                      # expect error[shape]: a delay is one number
  y' = earlier(y)
  let neutral = delayed(y', 1)                  # expect error[misplaced]: can be delayed
  let short = delayed(y)                        # expect error[arguments]: delayed
}

model partials {
  param k = 1
  state x = 1
  x' = -diff(k * x, k)                          # expect error[misplaced]: `diff` is by the name of a state
  let late = diff(delayed(x, 1), x)             # expect error[misplaced]: cannot be of a delayed value
}

model delayed_tangent {
  state x = 1; state d = 1
  x' = -delayed(x, 1)
  d' = diff(x', x) * d                          # expect error[misplaced]: of an equation with a delay
}

model local {
  state x; var count: int = 0; var before: int = 0
  x' = 1
  at 2 { let k = count; before = delayed(k, 1) }  # expect error[misplaced]: `k` is the action's own
}

model theta {
  param end = 1                                 # expect error[noise]: `end` moves an end of the span
  noise w
  state x
  x' = w
  output by_end = diff(x^2, end)
  solve { t1 = end; dt = 0.01 }
}
