# A leaky integrate-and-fire neuron whose input alone is too weak to make it fire. Noise does the rest, and
# `t` is the time of the first spike, in ms.
model noisy_neuron {
  param drive = 0.8  # the level that `v` would settle at, where the threshold is 1
  param sigma = 0.3
  param tau = 10
  noise w
  state v = 0

  v' = (drive - v) / tau + sigma / sqrt(tau) * w

  when v > 1 { stop }
  solve { t1 = inf; dt = 0.25 }
}
