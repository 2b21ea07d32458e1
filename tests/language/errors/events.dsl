fn halt(x) { stop; return x }            # expect error[misplaced]: block of a `when` or an `at`
fn quit(x) { fail; return x }            # expect error[misplaced]: `fail` stands only

kernel timeless {
  param x = 1
  when x > 0 { }                         # expect error[misplaced]: top level of a model
  output early = x at 1                  # expect error[misplaced]: a kernel has no time
  output top = peak(x)                   # expect error[misplaced]: a model's `output`
}

model actions {
  param k = 1
  state x = 1
  var dose = 1
  x' = -x
  dose' = 1                              # expect error[not-assignable]: not a state
  when x { stop }                        # expect error[type]: a condition is one `bool`
  when x < 0 { x' = 0 }                  # expect error[misplaced]: set a `var` here
  when x < 0 { k = 2 }                   # expect error[not-assignable]: cannot change
  when x < normal(0, 1) { dose = 1 }     # expect error[draw]: stands only
  when x < 0 { at 3 { } }                # expect error[misplaced]: top level of a model
  at dose { }                            # expect error[misplaced]: `when t >= ...`
  at [1, 2] for j in 0..2 { }            # expect error[shape]: one time in each turn
  at j for j in 0..int(x) { }            # expect error[misplaced]: range of an `at`
  solve { t1 = 1 }
}

model outputs {
  array times[n]
  param k = 1
  state x = 1
  let early = x at 1                     # expect error[misplaced]: only an `output`
  output top = peak(x)
  output path = x at times
  output slope = diff(x, k)
  x' = -x * top                          # expect error[misplaced]: when the run has ended
  when slope > 0 { stop }                # expect error[misplaced]: when the run has ended
  output again = top at 1                # expect error[misplaced]: other times
  output higher = peak(top)              # expect error[misplaced]: a peak cannot be of
  output each = [peak(x + i) for i in 0..2]   # expect error[misplaced]: element by element
  output second = diff(slope, k)         # expect error[misplaced]: only first derivatives
  output grid = x at [[1], [2]]          # expect error[shape]: one time, or a vector
  solve { t1 = 1 }
}
