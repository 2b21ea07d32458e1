model records {
  param n = 3
  state x = 1
  x' = -x
  output hits[5] = t when x < 0.5
  output top = peak(x)
  output bare = t when x < 0.5              # expect error[shape]: `bare[1]` keeps only the first
  output loose[int(n)] = t when x < 0.5     # expect error[not-constant]: must be known when compiling
  output negative[-1] = t when x < 0.5      # expect error[shape]: cannot have -1 elements
  output pairs[5, 2] = [t, x, x] when x < 0 # expect error[shape]: `pairs` is `real[2]`, but this is `real[3]`
  output tops[5] = top when x < 0.5         # expect error[misplaced]: cannot be recorded
  output late[5] = t when hits.count > 2    # expect error[misplaced]: `hits.count` is known only when the run has ended
  output after[5] = t when x < 0 if top > 1 # expect error[misplaced]: `top` is known only when the run has ended
  output resaved = hits[0] at 1             # expect error[misplaced]: cannot be taken `at` other times
  output of_state = x.count                 # expect error[type]: `x` is not a record
  output of_nothing = hit.count             # expect error[unknown-name]: did you mean `hits`?
  output number[5] = t when x               # expect error[type]: a condition is one `bool`
  output both[5] = x at 1 when x < 0        # expect error[syntax]: as in `output hits[10] = t when x < 0`
  let named = t when x < 0                  # expect error[syntax]: as in `output hits[10] = t when x < 0`
  when x < 0 if n { stop }                  # expect error[type]: a condition is one `bool`
  solve { t1 = 1 }
}

kernel timeless {
  param x
  output hits[5] = x when x < 0             # expect error[misplaced]: a kernel has no events
}
