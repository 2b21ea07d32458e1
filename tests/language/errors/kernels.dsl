kernel silent { param x = 1 }           # expect error[missing-output]: has no output

fn slope(y, x) = diff(y, x)             # expect error[misplaced]: only in an `output`
fn either(c, a, b) {
  if c { return a }                     # expect error[shape]: several ways out
  return b
}

kernel statements {
  param x = 1
  param status = 1                      # expect error[duplicate-name]: every kernel already has
  let t = 2
  state y = 1                           # expect error[misplaced]: top level of a model
  x' = 1                                # expect error[misplaced]: write `model` in place of `kernel`
  x = 2                                 # expect error[not-assignable]: cannot change
  break                                 # expect error[misplaced]: loop
  return x                              # expect error[misplaced]: `output name = value`
  if uniform(0, 1) < x { }              # expect error[draw]: value of a declaration or an assignment
  if x > 0 { output inner = 1 }         # expect error[misplaced]: top level of a model or a kernel
  solve { t1 = 1 }                      # expect error[misplaced]: its `max_steps` is an input
  output o = t
  o = 3                                 # expect error[not-assignable]: cannot change
}

kernel arrays {
  param k: int = 2
  array a[n]
  array m[n, 3]
  array bare                            # expect error[shape]: needs a shape
  array given[2] = [1, 2]               # expect error[misplaced]: takes its values from the run
  array by_param[k]                     # expect error[shape]: a name of its own
  array doubled[2 * n]                  # expect error[shape]: a name of its own
  var copy = a                          # expect error[shape]: `var copy` needs a size
  let rows = [a, a]                     # expect error[shape]: an array's item
  let mixed = a + [1, 2, 3]             # expect error[shape]: only the data decide a `?`
  let last = a[-1]                      # expect error[index]: `x[len(x) - 1]`
  let beyond = m[0, 3]                  # expect error[index]: outside an axis of 3
  let product = m @ [1, 2, 3]           # expect error[shape]: one row at a time
  let noise = normal(a, 1)              # expect error[shape]: a random draw
  let one = either(k > 0, a, a)
  let hidden = _table(a)                # expect error[unknown-name]: no function `_table`
}
