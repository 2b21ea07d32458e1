# Fluorescence lifetime imaging: each pixel counts the photons that arrive in 32 bins after a flash.
# A fit for each pixel finds its lifetime.
kernel pixel {
  let time = linspace(0.125, 7.875, 32)  # ns

  # Made-up photons, for a run that is given no `counts`.
  param true_lifetime = uniform(1, 3)
  param counts[32] = [1.0 * poisson(400 * exp(-time[i] / true_lifetime) + 5) for i in 0..32]

  # The starts of the fit.
  param amplitude = max(counts)
  param lifetime = 2.0
  param background = 1.0

  output decay = amplitude * exp(-time / lifetime) + background
  # Photon noise grows as the root of the count.
  output noise = sqrt(counts + 1)
}
