#include "compiler/solve/linear/iteration_matrix.hpp"

namespace kernelc::solve {

IterationMatrix::IterationMatrix(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t,
                                 const Tensor& y, Term scale)
    : flow_(flow), tensors_(flow, lowering.spills) {
  factor(ode, lowering, t, y, scale, true);
}

IterationMatrix::IterationMatrix(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t,
                                 const Tensor& y)
    : flow_(flow), tensors_(flow, lowering.spills) {
  factor(ode, lowering, t, y, t.like(1), false);
}

void IterationMatrix::factor(Ode& ode, lower::Lowering& lowering, Term t, const Tensor& y, Term scale,
                             bool is_whole) {
  const Constraints* constraints = ode.constraints();
  Linearisation linear = linearise(ode, lowering, t, y, [&](std::int64_t row, std::int64_t) {
    return is_whole || constraints->is_algebraic(row);
  });
  by_time_ = linear.by_time;
  if (constraints != nullptr) rows_.emplace(ode, lowering, flow_, t, y, linear);
  const auto column = [&](Term index) {
    Tensor whole = jacobian_column(ode, tensors_, t, y, index);
    if (!rows_) return whole;
    return rows_->arranged([&](Value row) -> Value {
      const Term entry(flow_.build, tensors_.read(whole, row));
      return is_whole ? entry : select(constraints->is_algebraic(row), entry, 0);
    });
  };
  factors_ = factor_lu(ode, lowering, flow_, linear, column, scale);
}

Elements IterationMatrix::arranged(const Elements& right_side) {
  return rows_ ? tensors_.elements(rows_->arranged(right_side)) : right_side;
}

Tensor IterationMatrix::solve(const Elements& right_side) { return factors_->solve(arranged(right_side)); }

void IterationMatrix::solve_each(const SparseLu::Systems& systems) {
  const auto right_side = [&](Value which) { return arranged(systems.right_side(which)); };
  factors_->solve_each({systems.count, right_side, systems.take});
}

std::optional<Term> IterationMatrix::by_time(Value row) {
  const Value rate = by_time_ ? tensors_.read(*by_time_, row) : Value::none;
  return rate != Value::none ? std::optional(finite_or_zero({flow_.build, rate})) : std::nullopt;
}

}  // namespace kernelc::solve
