model squared {
  noise w
  state x
  x' = w^2  # expect error[noise]: not affine in the noise
  solve { t1 = 1; dt = 0.1 }
}
