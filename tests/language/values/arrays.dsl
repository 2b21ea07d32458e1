const size_of_large = 50
const squares = [i * i for i in 0..size_of_large]
const many = [sin(i) for i in 0..5000]

fn reversed(x) = [x[len(x) - 1 - i] for i in 0..len(x)]

model arrays {
  param v = [1, 2, 3]
  param m = [[1, 2, 3], [4, 5, 6]]
  param large = linspace(0, 49, size_of_large)
  param grid = [[10 * i + j for j in 0..8] for i in 0..9]
  param filled[2, 2] = 7
  param k: int = int(uniform(0, 3))
  param far: int = int(uniform(0, 48))
  param flags = [true, false, true]
  state y; y' = 0; solve { t1 = 0 }

  output spread = [all(2 * v - 1 == [1, 3, 5]), all(filled == 7), all(max(v, 2) == [2, 2, 3])]
  output rows_and_columns = [all(m[1] == [4, 5, 6]), all(m[.., 1] == [2, 5]), m[1, 2] == 6, m[1][0] == 4]
  output slices = [all(v[1..3] == [2, 3]), all(v[0..=1] == [1, 2]), all(v[1..] == v[..2] + 1), len(v[1..1]) == 0]
  output run_time_index = [v[k] == k + 1, m[1, k] == 4 + k, large[far] == far, squares[far] == far^2, flags[k] == (k != 1)]
  output run_time_slice = [all(large[far..far + 3] == far + [0, 1, 2]), all(grid[k + 1..k + 3, k] == 11 * k + [10, 20])]
  output blocks = all(grid[2..9, 1..7] == [[10 * i + j for j in 1..7] for i in 2..9])
  output computed_table = abs(many[far * 100] - sin(far * 100)) < 1e-15
  output reductions = [sum(m) == 21, prod(v) == 6, min(m) == 1, max(large) == 49, mean(m) == 3.5, sum(v > 1) == 2]
  output large_reductions = [sum(large) == 1225, sum(large[1..50] - large[0..49]) == 49, any(large == far), sum(grid) == 3132]
  output generators = [sum(v[j] for j in 0..3 if j != k) == 5 - k, sum(j for j in 0..far) == far * (far - 1) // 2,
                       sum(1 for j in 0..0) == 0, max(-j for j in k..10) == -k, prod(2 for j in 0..=k) == 2^(k + 1)]
  output nested = [sum(i * j for i in 0..20 for j in 0..i) == 16815, all(sum(m[i] for i in 0..2) == [5, 7, 9])]
  output filtered = [i for i in 0..7 if i % 3 == 0] == [0, 3, 6]
  output growing = [sum(v[0..i]) for i in 0..=3] == [0, 1, 3, 6]
  output algebra = [dot(v, v) == 14, all(cross(v, [0, 0, 1]) == [2, -1, 0]), norm([3, 4] * v[0]) == 5, all(m @ v == [14, 32])]
  output products = [all(m @ transpose(m) == [[14, 32], [32, 77]]), all([1, 1] @ m == [5, 7, 9]), (transpose(grid) @ grid)[0, 0] == 20400]
  output turned = [all(reversed(large) == 49 - large), all(reversed(m) == [m[1], m[0]])]
  output by_element = (if v > 1 then v else -v) == [-1, 2, 3]
}
