# Turns until z -> z^2 + c leaves the disc: samples differ a thousandfold in cost.
# kernelc run escape.dsl -n 1000000
kernel escape {
  param x = uniform(-2, 0.5)
  param y = uniform(-1.25, 1.25)
  param limit: int = 1000
  let c = x + y * 1i
  var z: complex = 0
  var count: int = 0
  while count < limit and re(z)^2 + im(z)^2 <= 4 {
    z = z * z + c
    count += 1
  }
  output turns = count
}
