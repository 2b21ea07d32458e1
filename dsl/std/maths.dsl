# The part of the maths library that the language can express.

const pi = 3.14159265358979323846264338327950288419716939937510

fn clamp(x, lo, hi) = min(max(x, lo), hi)

fn zeros(n) = [0.0 for i in 0..n]

# Both ends are exact. Halving them changes no digit, and their difference then cannot overflow.
fn linspace(lo, hi, n) =
  [if i == 0 then lo else if i == n - 1 then hi else 2 * (lo / 2 + i * ((hi / 2 - lo / 2) / (n - 1))) for i in 0..n]

fn _inexact(x) = if _is_complex(x) then x else real(x)

fn dot(a, b) = a @ b

fn cross(a[3], b[3]) = [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]

fn transpose(m) = [m[.., j] for j in 0..len(m[0])]
