# The course of the prey in Lotka and Volterra's cycles, where all four rates are uncertain.
# With birth=1.5, predation=1, death=3 and growth=1: prey = 1.02634, predators = 0.90969, course[100] = 6.22958.
model lotka_volterra {
  param birth = uniform(1, 2)
  param predation = uniform(0.5, 1.5)
  param death = uniform(2, 4)
  param growth = uniform(0.5, 1.5)

  state prey = 1
  state predators = 1

  prey' = prey * (birth - predation * predators)
  predators' = predators * (growth * prey - death)

  output course = prey at linspace(0, 10, 200)

  solve { t1 = 10; rtol = 1e-8; atol = 1e-8 }
}
