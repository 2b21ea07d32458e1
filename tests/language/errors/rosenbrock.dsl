tableau implicit_euler { order = 1; gamma = 1; coupling = []; b = [1] }
tableau midpoint { order = 2; gamma = 1/2; coupling = []; b = [2] }
tableau overstated {
  order = 2
  gamma = 1
  coupling = []
  b = [1]                                     # expect error[order]: reaches order 1, not 2
}
tableau untransformed {
  order = 2
  gamma = 1/2
  coupling = []
  b = [1]                                     # expect error[order]: reaches order 0, not 2
}
const g = 1 + 1 / sqrt(2)
tableau irrational {
  order = 2
  embedded_order = 1
  gamma = g
  a = [[1 / g]]
  coupling = [[-2 / g]]
  b = [3 / (2 * g), 1 / (2 * g)]
  b_hat = [1 / g, 0]
  c = [0, 1 / g]                              # expect error[order]: put that stage at 1
}
tableau mistyped {
  order = 3
  gamma = 1/2
  a = [[0], [2, 0], [2, 0, 1]]
  coupling = [[4], [1, -1], [1, -1, -7/3]]
  b = [2, 0, 1, 1]                            # expect error[order]: reaches order 2, not 3
}
# Right on every linear problem, so only the tree with two leaves finds it out.
tableau linear_only {
  order = 3
  gamma = 1
  a = [[0], [0, 0]]
  coupling = [[-1], [-1, -1]]
  b = [1, 1/2, 1/6]                           # expect error[order]: reaches order 2, not 3
}
tableau no_coupling {
  order = 1
  gamma = 1                                   # expect error[missing-key]: `gamma` needs `coupling`
  b = [1]
}
tableau no_gamma {
  order = 1
  coupling = []                               # expect error[missing-key]: `coupling` needs `gamma`
  b = [1]
}
tableau zero_gamma {
  order = 1
  gamma = 0                                   # expect error[order]: must be positive
  coupling = []
  b = [1]
}
tableau inexact_gamma {
  order = 1
  gamma = exp(1)                              # expect error[not-constant]: `gamma` must be known exactly
  coupling = []
  b = [1]
}
tableau missing_row {
  order = 1
  gamma = 1
  a = [[1]]
  coupling = []                               # expect error[shape]: a list of 1 row
  b = [1, 0]
}
tableau long_row {
  order = 1
  gamma = 1
  a = [[1]]
  coupling = [[1, 1]]                         # expect error[shape]: row 1 of `coupling` needs 1 number
  b = [1, 0]
}
