# Placing spheres in a growing aggregate: short, branchy work with early exits.
# python3 make_inputs.py
# kernelc run overlap.dsl --name rotate --in rotate.npz
# kernelc run overlap.dsl --name candidates --in candidates.npz
# kernelc run overlap.dsl --name clusters --in clusters.npz --sweep angle=0:6:100

const tolerance = 1e-6

# Rodrigues' rotation of p about an axis through the origin.
fn rotated(p, axis, angle) {
  let k = axis / norm(axis)
  let turned = p * cos(angle) + cross(k, p) * sin(angle) + k * dot(k, p) * (1 - cos(angle))
  return if norm(axis) < 1e-9 then p else turned
}

# The first overlap above the tolerance, else the largest, else -inf.
fn first_overlap(p, radius, centres, radii) {
  var worst = -inf
  for j in 0..len(radii) {
    let reach = radius + radii[j]
    let squared = sum((centres[j] - p)^2)
    if squared > reach^2 { continue }
    worst = max(worst, 1 - sqrt(squared) / reach)
    if worst > tolerance { break }
  }
  return worst
}

kernel rotate {
  param point[3]
  param axis[3]
  param angle
  output turned = rotated(point, axis, angle)
}

# One sample is one candidate position of a sphere.
kernel candidates {
  array centres[n, 3]
  array radii[n]
  param position[3]
  param radius
  output overlap = first_overlap(position, radius, centres, radii)
}

# One sample is one orientation of the moving cluster.
kernel clusters {
  array centres[n, 3]
  array radii[n]
  array moving[m, 3]
  array moving_radii[m]
  param axis = [0, 0, 1]
  param angle = 0
  var worst = 0
  var i: int = 0
  while i < m and worst <= tolerance {
    worst = max(worst, first_overlap(rotated(moving[i], axis, angle), moving_radii[i], centres, radii))
    i += 1
  }
  output overlap = worst
}
