#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

/// Gives 0 for a derivative that is not finite, as that of `sqrt(y)` at 0. A step from such a point then has
/// a lower order, which error control sees; otherwise no step could leave it.
[[nodiscard]] inline ir::Term finite_or_zero(ir::Term derivative) {
  return select(is_finite(derivative), derivative, 0);
}

/// The LU factors of I - scale * J, lowered on construction. The order of the pivots follows from J's
/// sparsity alone, so all lanes do the same work. Where a pivot is too small to trust, solutions hold NaN.
class SparseLu {
 public:
  /// Lowers the column of J at an index that is known only at run time.
  using Column = std::function<Values(ir::Term index)>;

  /// A large, dense J is read by a loop over `column`, and only the places of its entries are used.
  SparseLu(lower::Flow& flow, std::int64_t size, std::span<const Linearisation::Entry> jacobian,
           const Column& column, ir::Term scale);

  [[nodiscard]] Values solve(const Values& right_side);

 private:
  /// Where the factors can differ from 0, row by row. Rows and columns are numbered in the pivots' order.
  struct Pattern {
    std::vector<std::int64_t> rank;  ///< of each unknown in that order
    std::vector<std::int64_t> row_starts;
    std::vector<std::int64_t> diagonals;
    std::vector<std::int64_t> columns;
    std::int64_t operations = 0;
  };

  /// Separate values where the code is unrolled, and a buffer where it loops.
  class Array {
   public:
    Array(ir::Builder& build, bool is_unrolled, ir::Type type, std::int64_t size);
    Array(ir::Builder& build, bool is_unrolled, const std::vector<std::int64_t>& constants);

    [[nodiscard]] ir::Term operator[](Value position) const;
    void set(Value position, Value value);

   private:
    ir::Builder& build_;
    Values values_;
    std::optional<ir::BufferId> buffer_;
  };

  static Pattern plan(std::int64_t size, std::span<const Linearisation::Entry> jacobian);
  void load_entries(std::span<const Linearisation::Entry> jacobian, ir::Term zero);
  void load_columns(const Column& column, ir::Type type);
  void factor_row(ir::Term row, ir::Term scale);
  /// Takes from the row's unknown its products with `count` entries, from `first` on in `direction`.
  ir::Term substitute(ir::Term row, ir::Term first, ir::Term count, int direction);
  void repeat(Value first, Value end, const std::function<void(ir::Term)>& iteration);
  [[nodiscard]] ir::Term index(std::int64_t number) const {
    return {flow_.build, flow_.build.integer(number)};
  }

  lower::Flow& flow_;
  Pattern pattern_;
  bool is_unrolled_;
  Array row_starts_;
  Array diagonals_;
  Array columns_;
  Array factors_;  ///< with each pivot's reciprocal on the diagonal
  Array work_;     ///< the row that is being factored, or the unknowns
};

}  // namespace kernelc::solve
