fn no_return(x) {                  # expect error[missing-return]: without a value
  if x > 0 { return 1 }
}
fn changes_argument(x) {
  x = 1                            # expect error[not-assignable]: cannot change
  return x
}
fn stray(x) {
  break                            # expect error[misplaced]: function's loop
  param p = 1                      # expect error[misplaced]: top level of a model
  x' = 1                           # expect error[misplaced]: only in a model
  return x
}
fn two_shapes(x) {
  if x > 0 { return [1, 2] }
  return 0                         # expect error[type]: earlier `return`
}
fn narrows(x) {
  var n: int = 0
  n += x / 2                       # expect error[type]: the left side is `int`
  return n
}
fn loops(x) {
  for item in x { }                # expect error[type]: range of ints
  while [true, false] { }          # expect error[type]: `any(...)`
  return x
}
fn noisy(x) = x + normal(0, 1)     # expect error[draw]: stands only in a param's default
const used = [changes_argument(1), two_shapes(1), narrows(1)]
