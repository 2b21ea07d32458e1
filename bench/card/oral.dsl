# One tablet, absorbed from the gut and cleared from the blood.
model oral {
  array times[n]
  param seen[n]
  param ka = 1.5
  param clearance = 3.0
  param volume = 30.0
  state gut = 300
  state central = 0
  gut' = -ka * gut
  central' = ka * gut - clearance / volume * central
  output conc = central / volume at times
  solve { t1 = 24 }
}
