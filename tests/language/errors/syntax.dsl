const a = 2x                       # expect error[syntax]: `2 * x`
const b = 1 − 2                    # expect error[syntax]: write `-`
const c = (1 + 2                   # expect error[syntax]: never closed
const d = a + b + c
const e = 1 2                      # expect error[syntax]: is an operator missing
const f = if true then 1           # expect error[syntax]: expected `else`
const g = (1, 2)                   # expect error[syntax]: an array is written
const model = 1                    # expect error[syntax]: reserved word
const h = [1, 2][0:1]              # expect error[syntax]: a slice is written
const i = true && false            # expect error[syntax]: write `and`
const j = 1e999                    # expect error[limit]: outside the range
param k = 1                        # expect error[syntax]: cannot start an item

model several {
  param p = * 2                    # expect error[syntax]: expected a value
  state x = p
  state y = 1
  x'' = -x                         # expect error[syntax]: first order
  y' = -y
     + x                           # expect error[syntax]: end the line before with its operator
  output o = nothing               # expect error[unknown-name]: not declared
  solve { t1 = 1 }
}

model unclosed {                   # expect error[syntax]: not closed
  state x = 1
