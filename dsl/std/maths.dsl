# The part of the maths library that the language can express.

const pi = 3.14159265358979323846264338327950288419716939937510

fn clamp(x, lo, hi) = min(max(x, lo), hi)

fn zeros(n) = [0.0 for i in 0..n]

# Both ends are exact.
fn linspace(lo, hi, n) = [if i == 0 then lo else if i == n - 1 then hi else lo + i * ((hi - lo) / (n - 1)) for i in 0..n]

fn mean(x) = sum(x) / size(x)

fn dot(a, b) = a @ b

fn cross(a[3], b[3]) = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]

fn norm(x) = if _is_complex(x) then sqrt(sum(re(x)^2 + im(x)^2)) else sqrt(sum(x^2))

fn transpose(m) = [m[.., j] for j in 0..len(m[0])]
