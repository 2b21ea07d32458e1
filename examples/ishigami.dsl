# The function of Ishigami and Homma, a standard test of sensitivity analysis.
# `x3` does nothing alone, but much together with `x1`.
kernel ishigami {
  param a = 7
  param b = 0.1
  param x1 = uniform(-pi, pi)
  param x2 = uniform(-pi, pi)
  param x3 = uniform(-pi, pi)
  output y = sin(x1) + a * sin(x2)^2 + b * x3^4 * sin(x1)
}
