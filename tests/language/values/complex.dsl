const w = (1 + 2i) / (3 - 1i)

fn widened(x) {
  if re(x) > 100 { return 1 }
  return x * 1i
}

kernel parts {
  param x = uniform(1, 2)
  param k: int = int(uniform(0, 40))
  let z = complex(x, 2)

  output literals_are_exact = w == 0.1 + 0.7i and 0.1i + 0.2i == 0.3i and 1i * 1i == -1
  output parts = re(z) == x and im(z) == 2 and im(x) == 0 and im(-z) == -2
  output products = z * 1i == complex(-2, x) and 2 * z == z + z and z / 2 == complex(x / 2, 1) and z - x != 0
  output scaling_keeps_infinities = im(2 * complex(inf, x)) == 2 * x
  output tests = isnan(complex(x, nan)) and not isfinite(complex(inf, x)) and isfinite(z)
  output folds = sum([z, 1, 1i]) == complex(x + 1, 3) and prod([z, 1i]) == z * 1i and sum(j * 1i for j in 0..k) == k * (k - 1) / 2 * 1i
  output matrices = all([[1i, 0], [0, 2]] @ [z, x] == [z * 1i, 2 * x])
  output returns = widened(x) == complex(0, x) and widened(x + 100) == 1

  var few[12]: complex
  var lots[40]: complex = 1i
  few[k % 12] = z
  lots[k] += x
  output indexed = few[k % 12] == z and sum(few) == z and lots[k] == complex(x, 1) and sum(lots) == complex(x, 40)

  var turned = 1 + 0i
  for j in 0..k { if j % 2 == 0 { turned *= 1i } }
  output carried = turned == [1, 1i, -1, -1i][(k + 1) // 2 % 4]
}
