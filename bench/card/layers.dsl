# 512 weights in three dense layers. Here products take the time, and not `tanh`.
kernel layers {
  array first[16, 8]
  array second[16, 16]
  array third[8, 16]
  param x[8]
  output value = third @ tanh(second @ tanh(first @ x))
}
