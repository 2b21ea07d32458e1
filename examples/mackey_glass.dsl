# The density of blood cells, whose production answers to the density some days ago. From Mackey and Glass,
# Science 197 (1977), 287-289. It oscillates for a delay above about 4.7, and is chaotic above about 16.8.
model mackey_glass {
  param tau = 17
  param production = 0.2
  param loss = 0.1
  state x = 1.2

  let earlier = delayed(x, tau)
  x' = production * earlier / (1 + earlier^10) - loss * x

  solve { t1 = 300 }
}
