# An amplifier with two transistors, from the Test Set for IVP Solvers (Mazzia and Magherini, release 2.4).
# The capacitors' voltages have equations, and the balance of currents fixes the other three voltages.
model amplifier {
  param amplitude = 0.1  # of the input, in volts
  param supply = 6
  param load = 1 / 9000  # the conductance of each resistor but the input's
  const source = 1 / 1000
  const elastance = 1 / [1e-6, 2e-6, 3e-6, 4e-6, 5e-6]
  const steepness = 1 / 0.026
  const gain = 0.99

  # Across each capacitor.
  state across[5] = [-supply / 2, supply / 2, supply / 2, supply / 2, supply]
  # These have no equations, so their values here are only guesses.
  state base[2] = [3, 3]
  state out = 0

  let signal = amplitude * sin(200 * pi * t)
  let entry = base[0] + across[0]
  let emitter = [across[1], across[3]]
  let collector = [base[1] + across[2], out + across[4]]
  let current = 1e-6 * (exp(steepness * (base - emitter)) - 1)

  # What flows into each capacitor on its side towards the input.
  let inflow = [source * (signal - entry),
                current[0] - load * emitter[0],
                load * (supply - collector[0]) - gain * current[0],
                current[1] - load * emitter[1],
                load * (supply - collector[1]) - gain * current[1]]
  across' = elastance * inflow

  0 = inflow[0] + load * (supply - 2 * base[0]) - (1 - gain) * current[0]
  0 = inflow[2] + load * (supply - 2 * base[1]) - (1 - gain) * current[1]
  0 = inflow[4] - load * out

  solve { t1 = 0.2 }
}
