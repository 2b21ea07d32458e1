# Linear algebra on small matrices.

# Ranks pivots as well as the modulus does, with no square root.
fn _pivot_size(x) = if _is_complex(x) then abs(re(x)) + abs(im(x)) else abs(re(x))

# Gaussian elimination with partial pivoting. Every loop has constant ends and no index depends on the data, so a
# small system becomes straight code, in which lanes exchange different rows by selects. A pivot that is no
# larger than `least` gives NaN.
fn _eliminate(a, b, least) {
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
    if largest <= least { square_matrix[k, k] = nan }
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

# For a true inverse, each row of terms adds up to 1. Their sizes add up to how much the determinant can change, relative
# to itself, when each element changes by a given share. Neither sum depends on the units of the rows or the columns.
fn _is_singular(a) {
  let n = len(a)
  let terms = a * transpose(_eliminate(a, [[real(i == j) for j in 0..n] for i in 0..n], 0))
  let miss = sum(_pivot_size(sum(terms[i]) - 1) for i in 0..n)
  return not (miss < 1/16 and sum(_pivot_size(terms)) < (if _is_single() then 2^21 else 2^50))
}

# Rows of one size let pivoting choose well.
fn _solve_with_care(a, b) {
  let n = len(a)
  let sizes = [max(_pivot_size(a[i])) for i in 0..n]
  let even = [a[i] / sizes[i] for i in 0..n]
  let x = _eliminate(even, [b[i] / sizes[i] for i in 0..n], 0)
  return if _is_singular(even) then x * nan else x
}

# Rounding leaves a singular matrix with a small pivot, but so do mixed units. Only then is the matrix tested.
fn linsolve(a, b) {
  var x = _eliminate(a, b, max(_pivot_size(a)) * (if _is_single() then 2^-10 else 2^-26))
  if any(isnan(x)) { x = _solve_with_care(a, b) }
  return x
}

# A pivot up to `least` of its diagonal element leaves `spare` in its column.
fn _factor(a, least, spare) {
  let n = len(a)
  let square_matrix[n, n]: real = a
  var lower[n, n]
  for j in 0..n {
    let pivot = square_matrix[j, j] - sum(lower[j, k]^2 for k in 0..j)
    let is_positive = pivot > least * square_matrix[j, j]
    lower[j, j] = if is_positive then sqrt(pivot) else spare
    for i in j + 1..n {
      let rest = square_matrix[i, j] - sum(lower[i, k] * lower[j, k] for k in 0..j)
      lower[i, j] = if is_positive then rest / lower[j, j] else spare
    }
  }
  return lower
}

fn cholesky(a) {
  let lower = _factor(a, 0, nan)
  return if any(isnan(lower)) then lower * nan else lower
}

# A covariance may be singular, so a pivot that is only rounding counts as 0.
fn _covariance_factor(cov) = _factor(cov, len(cov) * (if _is_single() then 2^-22 else 2^-51), 0)

# The factor gives the matrix back only if that is symmetric and positive semidefinite.
fn _allows_multivariate_normal(mean, cov, lower) {
  let n = len(cov)
  let slack = sqrt(n) * (if _is_single() then 2^-10 else 2^-22)
  let sd = [sqrt(cov[i, i]) for i in 0..n]
  return all(isfinite(mean)) and all(isfinite(cov)) and
    all(abs(sum(lower[i, k] * lower[j, k] for k in 0..n) - cov[i, j]) <= slack * sd[i] * sd[j] for i in 0..n for j in 0..n)
}

fn _multivariate_normal(z, mean, lower) = mean + lower @ z
