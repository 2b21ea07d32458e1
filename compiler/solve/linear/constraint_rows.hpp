#pragma once

#include "compiler/solve/problem/constraints.hpp"

namespace kernelc::solve {

/// The LU factors take their pivots from the diagonal, where a constraint's row has nothing from M to make
/// them safe. So each constraint moves to the row of the element that it determines. Those of a block are
/// also multiplied by the inverse of the block, which is found with exchanges of rows, as each sample needs
/// them.
class ConstraintRows {
 public:
  /// Does that to the Jacobian at a point.
  ConstraintRows(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, ir::Term t, const Tensor& y,
                 Linearisation& jacobian);

  /// Does the same to a right side.
  [[nodiscard]] Tensor arranged(const Elements& vector);

 private:
  using Matrix = std::vector<std::vector<ir::Term>>;

  void eliminate_block(const std::vector<std::int64_t>& block, const Matrix& inverse,
                       std::vector<std::map<std::int64_t, Value>>& rows, bool has_values);

  const Constraints& constraints_;
  lower::Tensors tensors_;
  lower::Flow& flow_;
  ir::Builder& build_;
  ir::Type real_;
  Shape shape_;
  std::vector<Matrix> inverses_;  ///< of the blocks
};

/// For each algebraic element, that of the Jacobian of its constraint, or of its block. It is 0 for the
/// others.
[[nodiscard]] Tensor determinants(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, ir::Term t,
                                  const Tensor& y);

}  // namespace kernelc::solve
