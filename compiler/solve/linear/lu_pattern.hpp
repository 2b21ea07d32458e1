#pragma once

#include "compiler/solve/problem/jacobian.hpp"

namespace kernelc::solve {

/// Where the LU factors of a sparse matrix can differ from 0, row by row. Rows and columns are numbered in
/// the order of the pivots, which lie on the diagonal.
struct LuPattern {
  LuPattern(std::int64_t size, std::span<const Linearisation::Entry> matrix);

  /// Among the `columns`.
  [[nodiscard]] std::int64_t position_of(const Linearisation::Entry& entry) const;
  /// For each row, how many from it on form a supernode: the rows of U have the same columns to its right,
  /// and are full within it.
  [[nodiscard]] std::vector<std::int64_t> supernode_heights() const;

  std::vector<std::int64_t> order;  ///< the unknown of each pivot
  std::vector<std::int64_t> rank;   ///< of each unknown in that order
  std::vector<std::int64_t> row_starts;
  std::vector<std::int64_t> diagonals;
  std::vector<std::int64_t> columns;
  std::int64_t operations = 0;
};

}  // namespace kernelc::solve
