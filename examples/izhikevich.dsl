# Izhikevich's regular-spiking neuron under a steady current, which sets its rate; mV and ms.
# With current=10: spikes = 6, last_spike = 205.4943, u = -7.5442.
model izhikevich {
  param current = uniform(4, 20)
  param a = 0.02
  param b = 0.2
  param c = -65
  param d = 8

  state v = -65
  state u = -13
  var spikes = 0
  var last_spike = nan

  v' = 0.04 * v^2 + 5 * v + 140 - u + current
  u' = a * (b * v - u)

  when v >= 30 {
    v = c
    u += d
    spikes += 1
    last_spike = t
  }

  solve { t1 = 250; rtol = 1e-8; atol = 1e-8 }
}
