model m {
  state r[2] = [1, 0]; state c
  r' = -r / norm(r)^3
  c' = 3e7 * (r[1] - c)
  solve { method = rodas4; t1 = 1; atol = [1e-9, 1e-9, 1e-20] }
}
