kernel numbers {
  param z: complex = 1i
  param k: int = 2
  param x = 1
  let ordered = z < 1                   # expect error[type]: cannot take a `complex`
  let largest = max([z, z])             # expect error[type]: cannot take a `complex`
  let rounded = floor(z)                # expect error[type]: `re(z)`, `im(z)` or `abs(z)`
  let python = 2j                       # expect error[syntax]: `2i`
  let unit = i                          # expect error[unknown-name]: `1i`
  var w = 0
  w = z                                 # expect error[type]: declare it `: complex`
  let early = diff(x, x)                # expect error[misplaced]: only in an `output`
  output a = diff(x, w)                 # expect error[type]: the name of a `param`
  output b = diff(x, k)                 # expect error[type]: by a real
  output c = diff(x, z)                 # expect error[type]: by a real
  output d = diff(x > 0, x)             # expect error[type]: no derivative
}

kernel tables {
  array box[n, n]
  param x = 1
  param order: int = 3
  let a = interp(x, [1, 1, 2], [1, 2, 3])   # expect error[table]: increase
  let b = interp(x, [1, 2], [1, 2, 3])      # expect error[table]: as many values
  let c = pchip(x, [1], [1])                # expect error[table]: at least 2
  let d = interp(x, box, box[0])            # expect error[shape]: the knots cannot be
  let e = spline(box, x, 3)                 # expect error[shape]: 2 coordinates
  let f = spline(box, [x, x], 6)            # expect error[table]: 0 to 5
  let g = spline(box, [x, x], order)        # expect error[not-constant]: order of a spline
}
