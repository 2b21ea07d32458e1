tableau heun_euler { order = 2; embedded_order = 1; a = [[1]]; b = [1/2, 0.5]; b_hat = [1, 0] }
fn worst(err, y0, y1, atol, rtol) = max(abs(err) / (atol + rtol * abs(y1)))
const n = 2^5 + 1
model rod {
  param k = 1
  state u = [sin(pi * i / n) for i in 0..n]
  u[0]' = 0
  for i in 1..n { let d = u[i - 1] - u[i]; u[i]' = k * d }
  output s = diff(u[1], k)
  solve { method = heun_euler; norm = worst; t1 = 1; dt0 = 1e-3 }
}
