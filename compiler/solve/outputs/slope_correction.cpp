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
  const auto vector = [&] {
    const Place place = work.tensors.allocate(work.lowering.real, {work.ode.size()});
    work.assign(place, work.tensors.scalar(work.t0.like(0)));
    return place;
  };
  if (is_needed(work.ode)) last_ = {{work.flow, work.never()}, vector(), vector()};
}

Term SlopeCorrection::is_due(Term t, Term is_instant) const {
  return last_ ? is_instant || t.is(work_.t1) : work_.truth(false);
}

// The shift is the step's own estimate of how far the state is from where the equations would give that
// slope.
void SlopeCorrection::measure(Step& step, const Interpolant& path, Term t) {
  if (!last_) return;
  Ode& ode = work_.ode;
  const Point point = path.at(t);
  const Tensor difference = at(work_, point);
  const Tensor damped = step.effect_of(work_.times_mass(difference));
  const Term scale = work_.held(path.t0 - path.t1) * work_.real(ode.method().rosenbrock->gamma);
  work_.tensors.assign(last_->shift, [&](Value i) -> Value { return work_.element(damped, i) * scale; });
  ode.slope_correction = Correction{.shift = work_.tensors.freeze(last_->shift)};
  const Tensor shifted = ode.corrected(point.t, point.y, ode.read(point.t, point.y).slope);
  ode.slope_correction.reset();
  work_.tensors.assign(last_->rest, [&](Value i) -> Value {
    return work_.element(point.slope, i) - work_.element(shifted, i);
  });
  last_->t.set(work_.held(t));
}

std::optional<Correction> SlopeCorrection::where_sample_stands(Term t) const {
  if (!last_) return std::nullopt;
  const auto if_current = [&](const Place& vector) {
    return work_.tensors.generate(vector.type, vector.shape, [&](Value i) -> Value {
      return select(t.is(*last_->t), work_.element(vector, i), 0);
    });
  };
  return Correction{if_current(last_->shift), if_current(last_->rest)};
}

}  // namespace kernelc::solve
