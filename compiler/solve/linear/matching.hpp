#pragma once

#include <cstdint>
#include <vector>

namespace kernelc::solve {

/// For each row of a matrix, the columns in which it can differ from 0, in ascending order.
using Pattern = std::vector<std::vector<std::int64_t>>;

struct Matching {
  std::vector<std::int64_t> column_of_row;  ///< a permutation
  /// These have columns that were left over, in which they are 0. The matrix is singular if there are any.
  std::vector<std::int64_t> unmatched_rows;
};

/// Gives as many rows of a square matrix as possible an entry in a column of their own. For a stencil on a
/// grid, it is the one in the middle.
[[nodiscard]] Matching match_rows(const Pattern& pattern);

/// The columns of each block on the diagonal of the matrix's block triangular form.
[[nodiscard]] Pattern diagonal_blocks(const Pattern& pattern, const Matching& matching);

}  // namespace kernelc::solve
