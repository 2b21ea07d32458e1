model off_by_one {
  state x[3] = 1
  for i in 0..3 { x[i]' = x[i + 1] }     # expect error[always-invalid]: outside its array
  solve { t1 = 1 }
}
