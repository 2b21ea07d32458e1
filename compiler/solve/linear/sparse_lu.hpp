#pragma once

#include "compiler/solve/linear/lu_pattern.hpp"
#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The LU factors of M - scale * J, lowered on construction. The order of the pivots follows from J's
/// sparsity alone, so all lanes do the same work. Where a pivot is too small to trust, solutions hold NaN.
class SparseLu {
 public:
  /// Lowers the column of J at an index that is known only at run time.
  using Column = std::function<Tensor(Term index)>;

  /// A large, dense J is read by a loop over `column`, and only the places of its entries are used.
  SparseLu(const Ode& ode, lower::Lowering& lowering, lower::Flow& flow, const Linearisation& jacobian,
           const Column& column, Term scale);

  [[nodiscard]] Tensor solve(const Elements& right_side);

 private:
  /// Separate values where the code is unrolled, and a buffer where it loops.
  class Array {
   public:
    Array(ir::Builder& build, bool is_unrolled, ir::Type type, std::int64_t size);
    Array(ir::Builder& build, bool is_unrolled, const std::vector<std::int64_t>& constants);

    [[nodiscard]] Term operator[](Value position) const;
    void set(Value position, Value value);
    [[nodiscard]] std::optional<ir::BufferId> buffer() const { return buffer_; }

   private:
    ir::Builder& build_;
    Values values_;
    std::optional<ir::BufferId> buffer_;
  };

  void load_entries(std::span<const Linearisation::Entry> jacobian);
  void load_columns(const Column& column);
  void factor_row(Term row, Term scale);
  /// `rest` less the products of `count` entries with their unknowns, from `first` on in `direction`.
  Term substitute(const Array& unknowns, Term rest, Term first, Term count, int direction);
  void repeat(Value first, Value end, const std::function<void(Term)>& iteration);
  [[nodiscard]] Term index(std::int64_t number) const { return {flow_.build, flow_.build.integer(number)}; }

  const Ode& ode_;
  lower::Lowering& lowering_;
  lower::Flow& flow_;
  lower::Tensors tensors_;
  LuPattern pattern_;
  bool is_unrolled_;
  Array order_;
  Array row_starts_;
  Array diagonals_;
  Array columns_;
  Array unknowns_;  ///< of the `columns_`
  Array factors_;   ///< with each pivot's reciprocal on the diagonal
  Array row_;       ///< that is being factored
};

}  // namespace kernelc::solve
