# Samples a periodic simulation box on a spherical shell: (order + 1)^3 gathers a sample.
# python3 make_inputs.py
# kernelc run tiling.dsl --in tiling.npz
kernel tiling {
  array box[nx, ny, nz]
  param direction[3]
  param radius
  param origin[3] = 0
  output value = spline(box, radius * direction + origin, 3)
}
