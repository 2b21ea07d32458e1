#pragma once

#include "compiler/solve/problem/constraints.hpp"

namespace kernelc::solve {

/// The derivatives of each constraint by the element that it determines, and by the others of its block. A
/// row has the number of that element.
class ConstraintJacobian {
 public:
  ConstraintJacobian(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, ir::Term t, const Tensor& y);
  /// From a Jacobian that has values.
  ConstraintJacobian(ir::Builder& build, const Constraints& constraints, const Linearisation& jacobian,
                     ir::Term zero);

  [[nodiscard]] ir::Term at(std::int64_t row, std::int64_t column) const;
  [[nodiscard]] std::vector<std::vector<ir::Term>> of(const std::vector<std::int64_t>& block) const;

 private:
  void take(ir::Builder& build, const Constraints& constraints, const Linearisation& jacobian);

  ir::Term zero_;
  std::map<std::pair<std::int64_t, std::int64_t>, ir::Term> entries_;
};

}  // namespace kernelc::solve
