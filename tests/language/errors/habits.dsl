# What people bring from other languages.
model habits {
  double width = 2                 # expect error[syntax]: start with `param`
  param a = 0.1 // rate            # expect error[unknown-name]: comments start with `#`
  param b = 0.1 % rate             # expect error[unknown-name]: comments start with `#`
  height = 3                       # expect error[misplaced]: `param height = ...`
  param c = 2.5 // 2               # expect error[syntax]: comments start with `#`
  param d = 2.5 // per second      # expect error[syntax]: comments start with `#`
  param e = 2.5 /* width */        # expect error[syntax]: comments start with `#`
  param rate_of = 0.5
  param f = 1 - 2 // rate_of * 3   # expect error[syntax]: put it in brackets
  param g = (2.5 // rate_of) + [7 // rate_of][0] + abs(rate_of // 2) + 7 // 2
  state I = width
  state R(0) = 1                   # expect error[syntax]: as in `state name = value`
  dI/dt = -I                       # expect error[syntax]: a derivative is written
  dI = -I                          # expect error[misplaced]: is written `I' = ...`
  I' = -i                          # expect error[unknown-name]: did you mean `I`
  print(I)                         # expect error[syntax]: `output name = value`
  output now = I(t)                # expect error[unknown-name]: write it alone
  solve { t1 = 1; method = "rk4" } # expect error[syntax]: only a path takes quotes
}
