#pragma once

#include <map>
#include <vector>

#include "compiler/ir/term.hpp"

namespace kernelc::solve {

/// Gaussian elimination on a small sparse matrix, in the order of its rows. Unlike the stiff methods'
/// matrices it may well be singular: a row that is 0, or follows from those before it, gives its unknown 0.
class Elimination {
 public:
  /// Each has its diagonal.
  using Rows = std::vector<std::map<std::size_t, ir::Term>>;

  explicit Elimination(Rows rows);

  /// Infinite for a row that has been left out.
  [[nodiscard]] ir::Term pivot(std::size_t row) const { return rows_[row].at(row); }
  /// The first half of solving. For a row that has been left out, it gives what the others leave unmet.
  [[nodiscard]] std::vector<ir::Term> eliminate(std::vector<ir::Term> right_side) const;
  [[nodiscard]] std::vector<ir::Term> solve(std::vector<ir::Term> right_side) const;

 private:
  [[nodiscard]] ir::Term over_pivot(ir::Term value, std::size_t row) const;

  Rows rows_;  ///< the multipliers below the diagonal, and the upper factor
};

}  // namespace kernelc::solve
