kernel k {
  array box[n]
  param scale = 1
  output o = spline(scale * box, 0.5, 3)    # expect error[table]: depends on a param
}
