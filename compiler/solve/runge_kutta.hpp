#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/solve/ode.hpp"

namespace kernelc::solve {

/// The stages of one explicit Runge-Kutta step from `t` to `t_next`, lowered on construction.
class RungeKuttaStep {
 public:
  /// `first_slope` is f(t, y).
  RungeKuttaStep(Ode& ode, lower::Lowering& lowering, lower::Tensors& tensors, ir::Term t, ir::Term t_next,
                 Tensor y, Tensor first_slope);

  [[nodiscard]] const Tensor& solution() const { return solution_; }
  /// f at the solution, if the method is first-same-as-last.
  [[nodiscard]] const Tensor& last_slope() const { return slopes_.back(); }
  /// The norm of the error estimate: 1 is just tolerable.
  ir::Term error(const Keys& keys);

 private:
  /// The sum of the slopes' elements at `position`, by weight. Nothing if every weight is 0.
  std::optional<ir::Term> weighted_slopes(const dsl::Coefficients& weights, Value position);
  /// The same, by the cheapest way.
  std::optional<ir::Term> mean_slope(const dsl::Coefficients& weights, const dsl::Coefficients& squared,
                                     Value position);
  Tensor advance(const dsl::Coefficients& weights);
  ir::Term error_against(const dsl::Weights& other, const Keys& keys);
  ir::Term coefficient(const dsl::Number& number) {
    return {lowering_.build, lowering_.constant(dsl::Kind::real, number)};
  }

  Ode& ode_;
  lower::Lowering& lowering_;
  lower::Tensors& tensors_;
  ir::Term step_;
  Tensor y_;
  std::vector<Tensor> slopes_;
  Tensor solution_;
};

}  // namespace kernelc::solve
