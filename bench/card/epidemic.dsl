# A year of an epidemic, with distancing that starts and ends at two levels of infection; shares and days.
model epidemic {
  param reproduction = uniform(1.8, 3.5)
  param alarm = uniform(0.005, 0.03)

  state susceptible = 0.9999
  state exposed = 1e-4
  state infectious = 0
  var contact = 1
  var closures = 0

  let infections = contact * reproduction / 5 * susceptible * infectious
  susceptible' = -infections
  exposed' = infections - exposed / 3
  infectious' = exposed / 3 - infectious / 5

  when infectious > alarm {
    contact = 0.25
    closures += 1
  }
  when infectious < alarm / 4 { contact = 1 }

  output weekly = infectious at linspace(0, 364, 53)
  output worst = peak(infectious)

  solve { t1 = 364; rtol = 1e-8; atol = 1e-11 }
}
