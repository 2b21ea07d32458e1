#pragma once

#include "compiler/solve/problem/jacobian.hpp"

namespace kernelc::solve {

/// A model with constraints is M y' = F(t, y), where M is diagonal. It is 1 for an element with an equation,
/// and 0 for an **algebraic** one, whose row of F holds a constraint. This says which constraint determines
/// which element, and reports a system whose index is above 1 for any values.
class Constraints {
 public:
  Constraints(Ode& ode, lower::Lowering& lowering, const Tensor& example);

  [[nodiscard]] bool is_algebraic(std::int64_t position) const { return is_algebraic_[position]; }
  [[nodiscard]] ir::Term is_algebraic(Value position) const;
  /// The row of F that determines an element, and the element that a row determines.
  [[nodiscard]] ir::Term row_for(Value element) const;
  [[nodiscard]] std::int64_t element_for(std::int64_t row) const { return element_for_[row]; }
  /// Small sets of algebraic elements that can be found only together.
  [[nodiscard]] const std::vector<std::vector<std::int64_t>>& blocks() const { return blocks_; }

 private:
  ir::Builder& build_;
  std::vector<bool> is_algebraic_;
  std::vector<std::int64_t> element_for_;
  std::vector<std::vector<std::int64_t>> blocks_;
  ir::BufferId algebraic_table_ = 0;
  ir::BufferId row_table_ = 0;
};

}  // namespace kernelc::solve
