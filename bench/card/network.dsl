# The network of examples/neural_ode.dsl, as a plain kernel.
import "../../examples/neural_ode.dsl"

kernel force {
  array weights[units, 4]
  param x
  param v
  output value = network(weights, x, v)
}
