# The source of dosed.so and dosed.pickle, which were stored in format 1 and must never be made again.
model dosed {
  array knots[n]
  array box[m]
  param k = uniform(0.5, 2)
  param doses: int = 1
  state x = 1
  x' = -k * x
  at 0.5 { x += doses }
  output wave = complex(cos(k), sin(k))
  output is_fast = k > 1
  output fitted = pchip(k, knots, 2 * knots) + spline(box, [1], 3)
  solve { t1 = 1; rtol = 1e-10; atol = 1e-12 }
}
