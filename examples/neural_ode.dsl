# A mass on a spring, with a further force that is not known. A network of 512 weights stands in for it.
# kernelc run neural_ode.dsl -n 100

const units = 128

# A hidden unit has a row of `weights`: for the position, for the speed, its bias, and for the output.
fn network(weights, x, v) =
  sum(weights[i, 3] * tanh(weights[i, 0] * x + weights[i, 1] * v + weights[i, 2]) for i in 0..units)

model neural_ode {
  # Untrained: the units differ, and none has a say yet.
  param weights = [[sin(i), cos(3 * i), sin(5 * i), 0] for i in 0..units]

  state x = uniform(-2, 2)
  state v = uniform(-2, 2)

  x' = v
  v' = -x + network(weights, x, v)

  output path = x at linspace(0.2, 2, 10)

  solve { t1 = 2 }
}
