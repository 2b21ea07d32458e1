kernel impossible {
  param s = 1
  let a = exponential(-1)                        # expect error[draw]: a finite `scale` of 0 or more
  let b = gamma(-1, s)                           # expect error[draw]: finite arguments of 0 or more
  let c = beta([1, 0], 1)                        # expect error[draw]: above 0
  let d = binomial(2.5, 0.5)                     # expect error[draw]: a whole `n`
  let e = binomial(3, 1.5)                       # expect error[draw]: from 0 to 1
  let f = loguniform(0, s)                       # expect error[draw]: 0 < lo <= hi
  let g = truncated_normal(0, 1, 2, 1)           # expect error[draw]: lo <= hi
  let h = poisson(1e19)                          # expect error[draw]: from 0 to 9e18
  let i = lognormal(0, -1)                       # expect error[draw]: a `sigma` of 0 or more
  output y = if s > 0 then s else exponential(-1)
}

kernel misused {
  param beta = 1
  let a = gamma(2)                               # expect error[arguments]: `tgamma(x)`
  let b = beta(2)                                # expect error[unknown-name]: `beta` is a value
  let c = poisson(true)                          # expect error[type]: cannot take `bool`
  let d = multivariate_normal([0, 0], [1, 1])    # expect error[shape]: n by n
  let e = gamma([1, 2], [1, 2, 3])               # expect error[shape]: `gamma`
  let f = truncnorm(0, 1)                        # expect error[unknown-name]: truncated_normal(mean, sd, lo, hi)
  output y = 0
}

model in_an_action {
  state x = 0
  x' = 1
  at 1 { if uniform(0, 1) < 0.5 { x = 0 } }      # expect error[draw]: value of a declaration or an assignment
}
