import "library.dsl"
fn first(x, limit) {
  for i in 0..len(x) { if x[i] > limit { return i } }
  return -1
}
kernel k {
  array table[n, 2]
  param p[2] = normal(zeros(2), g)
  var z: complex = 1 + 2i
  var m[2, 2] = [[1, 2], [3, 4]]
  while abs(z) < 1e3 { z *= z; m[0, ..] = m @ p }
  output a = interp(twice(p[0]), table[.., 0], table[.., 1]) + first(table[1.., 0], 0) // 2
  output b = diff(sum(linsolve(m, p)[i]^1.5 for i in 0..2 if i != 1), p)
}
