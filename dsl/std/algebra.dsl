# Linear algebra on small matrices.

# Ranks pivots as well as the modulus does, with no square root.
fn _pivot_size(x) = if _is_complex(x) then abs(re(x)) + abs(im(x)) else abs(re(x))

# Gaussian elimination with partial pivoting. Every loop has constant ends and no index depends on the data, so a
# small system becomes straight code, in which lanes exchange different rows by selects.
fn linsolve(a, b) {
  let n = len(a)
  var square_matrix[n, n] = a
  # The arm not taken checks the shape of `b`, and makes `x` complex if `a` is.
  var x = if true then b else square_matrix @ b
  for k in 0..n {
    var pivot: int = k
    var largest = _pivot_size(square_matrix[k, k])
    for i in 0..n {
      if i > k and _pivot_size(square_matrix[i, k]) > largest {
        pivot = i
        largest = _pivot_size(square_matrix[i, k])
      }
    }
    for i in 0..n {
      if i > k and i == pivot {
        let row = square_matrix[i]
        square_matrix[i] = square_matrix[k]
        square_matrix[k] = row
        let side = x[i]
        x[i] = x[k]
        x[k] = side
      }
    }
    for i in 0..n {
      if i > k {
        let factor = square_matrix[i, k] / square_matrix[k, k]
        square_matrix[i] -= factor * square_matrix[k]
        x[i] -= factor * x[k]
      }
    }
  }
  for done in 0..n {
    let k = n - 1 - done
    x[k] /= square_matrix[k, k]
    for i in 0..n {
      if i < k { x[i] -= square_matrix[i, k] * x[k] }
    }
  }
  return x
}
