# An exothermic reaction in a jacketed semi-batch reactor, whose feed trips if it runs hot; kmol, m^3, K and h.
# It checks that speed on the card's other models is general, so do not tune the solver on it.
model untuned {
  param feed_time = uniform(2, 5)
  param activity = uniform(0.3, 0.8)
  param transfer = uniform(1, 2.5)

  state volume = 1
  state charged = 4
  state fed = 0
  state temperature = 320
  state jacket = 320
  var valve = 1
  var coolant = 315

  let flow = if t < feed_time then valve * 0.5 / feed_time else 0
  let reaction = activity * exp(25 - 8000 / temperature) * charged * fed / volume
  let cooling = transfer * (temperature - jacket)

  volume' = flow
  charged' = -reaction
  fed' = 8 * flow - reaction
  temperature' = (30 * reaction - cooling + flow * (298 - temperature)) / volume
  jacket' = 10 * (coolant - jacket) + 4 * cooling

  when temperature > 345 { valve = 0 }
  at 6 { coolant = 335 }

  output trace = temperature at linspace(0, 10, 61)
  output hottest = peak(temperature)

  solve { t1 = 10; rtol = 1e-8; atol = 1e-10 }
}
