# Optical constants of a two-element compound from tables of (energy in eV, f1, f2).
# kernelc run xray.dsl --set first=@xray_heavy.csv --set second=@xray_light.csv --sweep energy=1:30:5000
# Those two tables are made up. For fused silica, give si.nff and o.nff from henke.lbl.gov/optical_constants.

# The values before the 2019 SI, as in the reference results.
const electron_radius = 2.8179403227e-15
const avogadro = 6.02214199e23
const hc = 6.626068e-34 * 299792458 / 1.60217646e-19   # eV m

fn factors(table, ev) = [pchip(ev, table[.., 0], table[.., 1]), pchip(ev, table[.., 0], table[.., 2])]

kernel xray {
  array first[n_first, 3]
  array second[n_second, 3]
  param energy                       # keV
  param density = 2.2                # g/cm^3; the defaults are fused silica
  param atoms = [1, 2]
  param weights = [28.085, 15.999]

  let ev = 1000 * energy
  let wavelength = hc / ev
  let f = atoms[0] * factors(first, ev) + atoms[1] * factors(second, ev)
  let units = 1e6 * density * avogadro / dot(atoms, weights)
  let decrement = electron_radius * units * wavelength^2 / (2 * pi) * f

  output delta = decrement[0]
  output beta = decrement[1]
  output critical_angle = sqrt(max(2 * delta, 0)) * 180 / pi
  output attenuation_length = 100 * wavelength / (4 * pi * max(beta, 1e-30))
  output delta_by_energy = diff(delta, energy)
}
