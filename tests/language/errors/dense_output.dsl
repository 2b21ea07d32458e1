tableau sound {
  order = 2; a = [[1]]; b = [1/2, 1/2]
  dense_order = 2
  b_dense = [[1, -1/2], [0, 1/2]]
}
tableau overstated {
  order = 2; a = [[1]]; b = [1/2, 1/2]
  dense_order = 2
  b_dense = [[1/2], [1/2]]                    # expect error[order]: `b_dense` of `overstated` reaches order 1, not 2
}
tableau right_only_at_the_end {
  order = 1; a = []; b = [1]
  dense_order = 1
  b_dense = [[0, 1]]                          # expect error[order]: reaches order 0, not 1
}
tableau jumps_at_the_end {
  order = 2; a = [[1]]; b = [1/2, 1/2]
  dense_order = 1
  b_dense = [[1], [0]]                        # expect error[order]: row 1 of `b_dense` sums to 1, but
}
tableau row_for_each_power {
  order = 2; a = [[1]]; b = [1/2, 1/2]
  dense_order = 1
  b_dense = [[1/2, 1/2]]                      # expect error[shape]: 2 rows, one for each stage
}
tableau short_stage {
  order = 2; a = [[1]]; b = [1/2, 1/2]
  dense_order = 2
  a_dense = [[1]]                             # expect error[shape]: row 1 of `a_dense` needs 2 numbers
  b_dense = [[1, -1/2], [0, 1/2], [0]]
}
tableau no_order {
  order = 1; a = []; b = [1]
  b_dense = [[1]]                             # expect error[missing-key]: `b_dense` needs `dense_order`
}
tableau stiff_with_stages {
  order = 1; gamma = 1; a = []; coupling = []; b = [1]
  dense_order = 1
  a_dense = [[1]]                             # expect error[shape]: has no stages of its own
  b_dense = [[1], [0]]
}
