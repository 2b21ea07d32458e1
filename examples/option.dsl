# The price of a call on a share that follows geometric Brownian motion. Each sample is one path of the
# share, so the price is the mean of `call` over the samples.
model option {
  param strike = 100
  param rate = 0.05
  param volatility = 0.2
  noise w
  state share = 100

  share' = rate * share + volatility * share * w

  output call = exp(-rate * t) * max(share - strike, 0)
  solve { t1 = 1; dt = 1 / 64 }
}
