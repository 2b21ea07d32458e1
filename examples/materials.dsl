# Optical constants of materials that each have their own list of elements. xray.dsl has the same formulas.
# kernelc run materials.dsl --in materials.csv --by material --set factors=@materials_factors.csv --sweep energy=1:30:500
# Those elements are made up. Real ones are at henke.lbl.gov/optical_constants.

const electron_radius = 2.8179403227e-15
const avogadro = 6.02214199e23
const hc = 6.626068e-34 * 299792458 / 1.60217646e-19   # eV m

# The first row of the table that is past this element and energy.
fn row_after(factors, z, ev) =
  int(interp(1e6 * z + ev, 1e6 * factors[.., 0] + factors[.., 1], [j for j in 0..len(factors)]) + 1)

# A piece of `pchip` depends only on the knots beside it. A sample checks all the knots that it picks, so it picks few.
fn scattering(factors, z, ev) {
  let row = row_after(factors, z, ev)
  let first = row - sum(factors[j, 0] == z for j in max(row - 3, 0)..row)
  let end = row + sum(factors[j, 0] == z for j in row..min(row + 3, len(factors)))
  let near = factors[first..end]
  return [pchip(ev, near[.., 1], near[.., 2]), pchip(ev, near[.., 1], near[.., 3])]
}

kernel materials {
  array factors[rows, 4]             # (Z, energy in eV, f1, f2), sorted by Z and then by energy
  param Z[n]
  param atoms[n]
  param weight[n]                    # g/mol
  param density                      # g/cm^3
  param energy                       # keV

  let ev = 1000 * energy
  let wavelength = hc / ev
  let f = sum(atoms[j] * scattering(factors, Z[j], ev) for j in 0..n)
  let units = 1e6 * density * avogadro / sum(atoms * weight)
  let decrement = electron_radius * units * wavelength^2 / (2 * pi) * f

  output delta = decrement[0]
  output beta = decrement[1]
  output critical_angle = sqrt(max(2 * delta, 0)) * 180 / pi
  output attenuation_length = 100 * wavelength / (4 * pi * max(beta, 1e-30))
}
