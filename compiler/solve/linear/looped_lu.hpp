#pragma once

#include "compiler/solve/linear/sparse_lu.hpp"
#include "compiler/solve/linear/substitution.hpp"

namespace kernelc::solve {

/// Factors and solves by loops over tables, so the code is as short for any matrix.
///
/// Each row of the factors is divided by its pivot, and negated. So L and U both have 1 on the diagonal, and
/// one loop substitutes through both.
class LoopedLu : public SparseLu {
 public:
  LoopedLu(const Ode& ode, lower::Lowering& lowering, lower::Flow& flow, LuPattern pattern,
           const Linearisation& jacobian, const Column& column, Term scale);

  [[nodiscard]] Tensor solve(const Elements& right_side) override;
  void solve_each(const Systems& systems) override;

 private:
  struct Array {
    ir::Builder& build;
    ir::BufferId buffer;

    [[nodiscard]] Term operator[](Value position) const { return {build, build.load(buffer, position)}; }
    void set(Value position, Value value) const { build.store(buffer, position, value); }
  };
  /// J, with rows and columns in the order of the pivots.
  struct SparseRows {
    Array starts;
    Array columns;
    Array values;
  };

  [[nodiscard]] bool is_in_registers() const { return ode_.size() <= lowering_.spills.largest_in_registers; }
  [[nodiscard]] Array reals(std::size_t size) const;
  [[nodiscard]] Array table(const std::vector<std::int64_t>& numbers) const;
  [[nodiscard]] Term index(std::int64_t number) const { return {flow_.build, flow_.build.integer(number)}; }
  void repeat(Value first, Value end, const std::function<void(Term)>& iteration);

  [[nodiscard]] SparseRows load(const Linearisation& jacobian, const Column& column);
  void load_by_columns(const SparseRows& rows, const Column& column);
  /// Gives the reciprocal of its pivot.
  [[nodiscard]] Term factor_row(Term row);
  void store_row(Term row, Term reciprocal, const Array& places);
  void eliminate_left_of(Term row);
  /// Clears `height` entries of the row from `at` on, by the rows of their columns.
  void eliminate(Term at, std::int64_t height);
  /// The vectors of several systems lie end to end.
  void load_right_side(const Array& unknowns, Term first, const Elements& right_side);
  void substitute(const Array& unknowns, std::int64_t count);

  const Ode& ode_;
  lower::Lowering& lowering_;
  lower::Flow& flow_;
  LuPattern pattern_;
  Array order_;
  Array row_starts_;
  Array diagonals_;
  Array columns_;
  Array upper_;  ///< U, by the pattern's positions
  /// The row that is being factored, spread out by column, so that the tables need list only the entries and
  /// not each update. Between rows it is all 0.
  Array row_;
  Array reciprocals_;  ///< of the pivots, by their unknowns
  Substitution substitution_;
  Array block_rows_;
  Array block_columns_;
  Array block_factors_;
};

}  // namespace kernelc::solve
