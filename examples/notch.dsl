# The circuit of resonator.dsl as a netlist: a quarter-wave resonator that hangs from a feed line. SI units.
# kernelc run notch.dsl --sweep frequency=2e9:8e9:1001
#
#   0 --[ before ]--2--+--3--[ after ]-- 1
#                      |
#                      4--|coupling|--5--[ stub ]--6--| short

import "microwave.dsl"

const netlist = [
  [line,      0, 2,    none],
  [tee,       2, 3,    4],
  [line,      3, 1,    none],
  [capacitor, 4, 5,    none],
  [line,      5, 6,    none],
  [short,     6, none, none],
]

kernel notch {
  param frequency
  param before = 500e-6
  param after = 500e-6
  param stub = 4000e-6
  param coupling = 20e-15
  # The effective values for the coplanar waveguide of resonator.dsl.
  param permittivity = 6.06519124468057
  param loss = 2.470610646179e-6

  let omega = 2 * pi * frequency
  let gamma = sqrt(permittivity) / light * (loss / 2 + 1i) * omega
  let s = scattering(netlist, [before, 0, after, coupling, stub, 0], omega, gamma)

  output s21 = s[1, 0]
  output s11 = s[0, 0]
}
