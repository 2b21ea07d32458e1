# Seven stars in a plane, with several close encounters: the Pleiades problem of Hairer, Nørsett and Wanner,
# Solving Ordinary Differential Equations I, section II.10. Each sample moves the stars a little.
const stars = 7
const mass = [1, 2, 3, 4, 5, 6, 7]

fn acceleration(r) {
  var a[stars, 2] = 0
  for i in 0..stars {
    for j in i + 1..stars {
      let apart = r[j] - r[i]
      let pull = apart / norm(apart)^3
      a[i] += mass[j] * pull
      a[j] -= mass[i] * pull
    }
  }
  return a
}

model pleiades {
  state r = normal([[3, 3], [3, -3], [-1, 2], [-3, 0], [2, 0], [-2, -4], [2, 4]], 1e-4)
  state v = [[0, 0], [0, 0], [0, 0], [0, -1.25], [0, 1], [1.75, 0], [-1.5, 0]]

  r' = v
  v' = acceleration(r)

  solve { method = dop853; t1 = 3; rtol = 1e-8; atol = 1e-8 }
}
