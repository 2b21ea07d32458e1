const early = late                 # expect error[unknown-name]: used before it is declared
const late = 1
const late = 2                     # expect error[duplicate-name]: declared twice
fn never_called(x) = x * gravity   # expect error[unknown-name]: sees only its arguments
fn endless(n) = endless(n - 1)     # expect error[unknown-name]: cannot call itself
fn twice(a, a) = a                 # expect error[duplicate-name]: declared twice

model m {
  param t = 1                      # expect error[duplicate-name]: already has `t`
  param speed = 1
  state x = sine(1)                # expect error[unknown-name]: did you mean `sin`
  state y = pow(2, 3)              # expect error[unknown-name]: write `a^b`
  state z = speed(2)               # expect error[unknown-name]: is a value
  state speed = 0                  # expect error[duplicate-name]: declared twice
  x' = v                           # expect error[unknown-name]: used before it is declared
  state v = sqrt(1, 2)             # expect error[arguments]: takes 1 argument, but gets 2
  output status = 1                # expect error[duplicate-name]: already has `status`
  output o = clamp(1)              # expect error[arguments]: takes 3 arguments
  solve { t1 = 1 }
}
