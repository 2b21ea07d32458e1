fn forever(x) {
  while x == x { }
  return 0
}

model laziness {
  param v = [1, 2, 3]
  param k: int = int(uniform(0, 6))
  param n: int = [0, 5]
  state y[3]
  for i in 0..3 {
    let left = y[i - 1]
    let chosen = v[k]
    y[i]' = (if i > 0 then left else 1) + (if k < 3 then 0 * chosen else 0)
  }
  solve { t1 = 1 }

  let risky = v[k]
  let endless = forever(k)
  output arms = [(if k < 3 then v[k] else 0) <= 3, (if k > 0 then 6 // k else 1) > 0, not isnan(if k > 9 then sqrt(-k) else 0)]
  output decided = [k >= 3 or v[k] > 0, not (k < 3 and v[k] < 0), not (k < 0 < v[k])]
  output lets = [(if k < 3 then risky else 1) >= 1, (if k < 0 then endless else 1) == 1]
  output filters = [sum(v[j] for j in 0..k if j < 3) <= 6, sum(v[j + 1] for j in 0..3 if j < 2) == 5]
  output settled = [any(j >= 2 or v[j] < 0 for j in 0..100), not all(v[j] < 3 for j in 0..k + 4)]
  output written_out = [if i > 0 then v[i - 1] else 0 for i in 0..3] == [0, 1, 2]
  output equations = abs(y - [1, 1/2, 1/6]) < 1e-12
  output no_element = (if v > 5 then v[k + 3] else 0) == 0
  output by_element = (if n != 0 then 10 // n else -1) == [-1, 2]
}
