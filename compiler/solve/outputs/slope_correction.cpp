#include "compiler/solve/outputs/slope_correction.hpp"

namespace kernelc::solve {

Tensor SlopeCorrection::at(Workspace& work, const Point& point) {
  const Tensor by_equations = work.ode.read(point.t, point.y).slope;
  return work.tensors.generate(point.y.type, point.y.shape, [&](Value i) -> Value {
    const Term difference = work.element(point.slope, i) - work.element(by_equations, i);
    return select(is_finite(difference), difference, 0);
  });
}

SlopeCorrection::SlopeCorrection(Workspace& work) : work_(work) {
  // A stiff method keeps such a vector in registers, which start at 0.
  if (is_needed(work.ode))
    last_ = {{work.flow, work.never()}, work.tensors.allocate(work.lowering.real, {work.ode.size()})};
}

Term SlopeCorrection::is_due(Term t, Term is_instant) const {
  return last_ ? is_instant || t.is(work_.t1) : work_.truth(false);
}

void SlopeCorrection::measure(const Interpolant& path, Term t) {
  if (!last_) return;
  last_->t.set(work_.held(t));
  work_.assign(last_->difference, at(work_, path.at(t)));
}

std::optional<Tensor> SlopeCorrection::where_sample_stands(Term t) const {
  if (!last_) return std::nullopt;
  return work_.tensors.generate(last_->difference.type, last_->difference.shape, [&](Value i) -> Value {
    return select(t.is(*last_->t), work_.element(last_->difference, i), 0);
  });
}

}  // namespace kernelc::solve
