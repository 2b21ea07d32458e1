import "nowhere.dsl"               # expect error[import]: cannot read


model m {
  param k = 1
  state x = 1
  var dose = 1                     # expect error[unsupported]: no `var` in a model
  x' = -x
  when x < 0 { stop }              # expect error[unsupported]: has no `when`
  output early = x at [1, 2]       # expect error[unsupported]: no output `at`
  output top = peak(x)             # expect error[unsupported]: has no `peak`
  output slope = diff(x, k)        # expect error[unsupported]: no `diff` in a model
  solve { t1 = 1 }
}
