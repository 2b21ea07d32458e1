const pi = 3
fn sum(x) = sum(x) + 100
fn half(n) { let m = n // 2; return m }

fn collatz(start) {
  var n: int = start
  var turns: int = 0
  while n != 1 {
    if n % 2 == 0 { n = n // 2 } else { n = 3 * n + 1 }
    turns += 1
  }
  return turns
}

fn find(x, wanted) {
  for i in 0..len(x) {
    for j in 0..len(x[0]) {
      if x[i, j] == wanted { return [i, j] }
    }
  }
  return [-1, -1]
}

fn odd_total(limit, end) {
  var total = 0
  for i in 0..end {
    if i >= limit { break }
    else if i % 2 == 0 { continue }
    total += i
  }
  return total
}

fn sorted(x) {
  var y = x
  for i in 1..len(y) {
    var j: int = i
    while j > 0 and y[j - 1] > y[j] {
      let lower = y[j]
      y[j] = y[j - 1]
      y[j - 1] = lower
      j -= 1
    }
  }
  return y
}

fn ascends(x) = all(x[..len(x) - 1] <= x[1..])

fn shifted(x) {
  var y = x
  let before = y
  y[1..] = y[..len(y) - 1]
  y *= 2
  return y - before
}

fn fibonacci(n) {
  var a: int = 0
  var b: int = 1
  for i in 0..n { let old = a; a = b; b += old }
  return a
}

fn next_square(n) {
  var root: int = 0
  while true {
    if root * root > n { return root * root }
    root += 1
  }
}

fn second_or_only(x) {
  if len(x) < 2 { return x[0] }
  return x[1] + 0.5
}

model functions {
  param k: int = int(uniform(0, 8))
  param few = uniform(zeros(6), 1)
  param lots = uniform(zeros(40), 1)
  param σ[half(5)] = 1
  param exp = 2
  param double = 1
  state __global__; __global__' = 0; solve { t1 = 0 }

  output hiding = [pi == 3, sum([1, 2] * double) == 103, mean([1, 3] * double) == 2, exp(exp) > 7, len(σ) == 2]
  output loops = [collatz(k + 1) == [0, 1, 7, 2, 5, 8, 16, 3][k], fibonacci(k) == [0, 1, 1, 2, 3, 5, 8, 13][k]]
  output early_return = [find([[0, 1, 2], [3, 4, 5]], k), find([[10 * i + j for j in 0..10] for i in 0..10], 11 * k)] ==
                        [if k < 6 then [k // 3, k % 3] else [-1, -1], [k, k]]
  output jumps = [odd_total(k, 10), odd_total(k, 1000), odd_total(1000, k)] == (k // 2)^2
  output sorting = [ascends(sorted(few)), ascends(sorted(lots)), max(sorted(lots)) == max(lots), sorted(few)[0] == min(few)]
  output overlap = [all(shifted(few)[1..] == 2 * few[..5] - few[1..]), all(shifted(lots)[1..] == 2 * lots[..39] - lots[1..])]
  output endless = next_square(k) == [1, 4, 4, 4, 9, 9, 9, 9][k]
  output generic = [second_or_only([k]) == k, second_or_only([0, k]) == k + 0.5]
}
