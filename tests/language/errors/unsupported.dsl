import "nowhere.dsl"               # expect error[import]: cannot read
kernel k { output o = 1 }          # expect error[unsupported]: has no `kernel`

model m {
  array table[n]                   # expect error[unsupported]: has no `array`
  param z = 2i                     # expect error[unsupported]: no complex numbers
  state x = 1
  var dose = 1                     # expect error[unsupported]: no `var` in a model
  x' = -x
  when x < 0 { stop }              # expect error[unsupported]: has no `when`
  output early = x at [1, 2]       # expect error[unsupported]: no output `at`
  output top = peak(x)             # expect error[unsupported]: has no `peak`
  solve { t1 = 1 }
}
