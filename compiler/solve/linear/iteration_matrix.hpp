#pragma once

#include "compiler/solve/linear/constraint_rows.hpp"
#include "compiler/solve/linear/sparse_lu.hpp"

namespace kernelc::solve {

/// M - scale * J at one point, where M y' = F(t, y) and J is the Jacobian of F. It is factored on
/// construction.
class IterationMatrix {
 public:
  IterationMatrix(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, const Tensor& y,
                  Term scale);
  /// With a scale of 1, and only the constraints' rows of J. A solution then has the right side's own
  /// elements where there are equations, and the algebraic ones that go with them.
  IterationMatrix(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, const Tensor& y);

  [[nodiscard]] Tensor solve(const Elements& right_side);
  void solve_each(const SparseLu::Systems& systems);
  /// The derivative of a row of F by the time; nothing if that is always 0.
  [[nodiscard]] std::optional<Term> by_time(Value row);

 private:
  void factor(Ode& ode, lower::Lowering& lowering, Term t, const Tensor& y, Term scale, bool is_whole);
  [[nodiscard]] Elements arranged(const Elements& right_side);

  lower::Flow& flow_;
  lower::Tensors tensors_;
  std::optional<Tensor> by_time_;
  std::optional<ConstraintRows> rows_;
  std::unique_ptr<SparseLu> factors_;
};

}  // namespace kernelc::solve
