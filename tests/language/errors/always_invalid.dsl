model off_by_one {
  state x[3] = 1
  let total = sum(x[i + 1] for i in 0..3)     # expect error[always-invalid]: outside its array
  x' = total
  solve { t1 = 1 }
}
