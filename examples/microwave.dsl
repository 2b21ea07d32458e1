# The S-matrix of a microwave circuit, from its netlist, in SI units. notch.dsl imports this file.
#
# A netlist has a row for each part: its kind, and the numbers of the wires at its three ports, or `none`.
# A wire that is named twice joins two parts. Those named once are the circuit's own ports, and count from 0.
# The parts are connected in the order of the rows, so each one's first wire must be named in a row above it.
# There may be 2 to 64 parts, since a function takes no larger table as a constant.

const light = 299792458
const ohms = 50
const none = -1

# The kinds of part, and the value that each takes. A new kind needs a number here, and a line in `matrix_of`.
const line = 0        # matched; its length
const resistor = 1    # in series; its resistance
const capacitor = 2   # in series; its capacitance
const inductor = 3    # in series; its inductance
const tee = 4
const short = 5
const open = 6

fn one_port(reflected) = [[reflected, 0, 0], [0, 0, 0], [0, 0, 0]]
fn two_port(reflected, passed) = [[reflected, passed, 0], [passed, reflected, 0], [0, 0, 0]]

fn in_series(impedance) {
  let passed = 2 * ohms / (2 * ohms + impedance)
  return two_port(1 - passed, passed)
}

# A part's S-matrix. `gamma` is the propagation constant of the lines.
fn matrix_of(kind, value, omega, gamma) =
  if kind == line then two_port(0, exp(-gamma * value)) else
  if kind == resistor then in_series(value) else
  if kind == capacitor then in_series(-1i / (omega * value)) else
  if kind == inductor then in_series(1i * omega * value) else
  if kind == tee then [[-1, 2, 2], [2, -1, 2], [2, 2, -1]] / 3 else
  one_port(if kind == short then -1 else 1)

# Connects port 0 of `part` to port k of `s`. Port i of the result is the part's `own[i]`, or else as it was.
fn attach(s, k, part, own) {
  const n = len(s)
  let echoes = 1 / (1 - s[k, k] * part[0, 0])
  # For a unit wave into port j, these cross the new wire: into the part, and back out of it.
  let onward = [echoes * (if own[j] == none then s[k, j] else s[k, k] * part[0, own[j]]) for j in 0..n]
  let back = [if own[j] == none then part[0, 0] * onward[j] else echoes * part[0, own[j]] for j in 0..n]
  return [[if own[i] == none then s[i, k] * back[j] + (if own[j] == none then s[i, j] else 0)
           else part[own[i], 0] * onward[j] + (if own[j] == none then 0 else part[own[i], own[j]])
           for j in 0..n] for i in 0..n]
}

# Connects ports k and l of `s` to each other, which closes a loop.
fn close(s, k, l) {
  let echoes = 1 / ((1 - s[k, l]) * (1 - s[l, k]) - s[k, k] * s[l, l])
  let into_k = echoes * ((1 - s[k, l]) * s[l] + s[l, l] * s[k])
  let into_l = echoes * ((1 - s[l, k]) * s[k] + s[k, k] * s[l])
  return [s[i] + s[i, k] * into_k + s[i, l] * into_l for i in 0..len(s)]
}

# How many wires these rows name only once.
fn loose_ends(rows) = sum(sum(rows[.., 1..] == wire) == 1 for wire in 0..=max(rows[.., 1..]))
fn ports_of(row) = sum(row[1..] != none)
fn first(wanted) = min(if wanted[i] then i else len(wanted) for i in 0..len(wanted))

# `s` is the S-matrix of the parts so far, and `wires` says which wire is loose at each of its ports.
# The netlist is a constant, so the compiler unrolls the loop and does all the bookkeeping.
fn scattering(netlist, values, omega, gamma) {
  const parts = len(netlist)
  const width = max(3, max(loose_ends(netlist[..n]) + ports_of(netlist[n]) - 2 for n in 1..parts))
  var s[width, width]: complex = 0
  var wires[width]: int = none
  s[..3, ..3] = matrix_of(netlist[0, 0], values[0], omega, gamma)
  wires[..3] = netlist[0, 1..]

  for n in 1..parts {
    const ends = netlist[n, 1..]
    let part = matrix_of(netlist[n, 0], values[n], omega, gamma)
    let k = first(wires == ends[0])
    wires[k] = none   # An error here means that no row above has left this wire loose.

    if netlist[n, 0] == line {
      # It reflects nothing, so it only moves the port's reference plane.
      s[k] *= part[1, 0]
      s[.., k] *= part[0, 1]
      wires[k] = ends[1]
    } else {
      var own[width]: int = none
      for port in 1..ports_of(netlist[n]) {
        let free = first(wires == none)
        own[free] = port
        wires[free] = ends[port]
      }
      s = attach(s, k, part, own)
    }

    const is_named_above = [any(netlist[..n, 1..] == ends[port]) for port in 0..3]
    for port in 1..ports_of(netlist[n]) {
      if is_named_above[port] {
        let one = first(wires == ends[port])
        wires[one] = none
        let other = first(wires == ends[port])
        wires[other] = none
        s = close(s, one, other)
      }
    }
  }
  const ports = loose_ends(netlist)
  return [[s[first(wires == i), first(wires == j)] for j in 0..ports] for i in 0..ports]
}
