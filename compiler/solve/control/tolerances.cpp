#include "compiler/solve/control/tolerances.hpp"

#include "compiler/solve/bounds/rounding_error.hpp"

namespace kernelc::solve {
namespace {

// A decay is followed down to this part of the element's size, and below that the element is empty.
constexpr double usual_empty_part = 1e-12;
// One that changes sign is followed down to this part of its swing.
constexpr double swing_part = 1e-3;

/// Far enough above the subnormal numbers for a tolerance.
Term least_size(Term like) { return like.like(like.type() == ir::Type::f32 ? 1e-33 : 1e-300); }

}  // namespace

Tolerances::Tolerances(Workspace& work) : work_(work) {
  if (!work.ode.model().solve.scales_atol) return;
  const auto filled = [&](Term value) {
    const Place place = work.tensors.allocate(work.lowering.real, {work.ode.size()});
    work.tensors.assign(place, [&](Value) -> Value { return value; });
    return place;
  };
  const Term zero = work.t0.like(0);
  scales_ = {filled(zero), filled(zero), filled(zero.like(-1)), {work.flow, zero}};
}

Term Tolerances::are_scaled() const {
  return scales_ ? !work_.term(work_.keys.has_atol) : work_.truth(false);
}

Term Tolerances::size(Value position) {
  return greater(work_.element(scales_->highest, position), -work_.element(scales_->lowest, position));
}

// An `rtol` of 0 or a loose one does not loosen the floor.
Term Tolerances::floor_ratio() const {
  const Term rtol = abs(work_.term(work_.keys.rtol));
  return select(rtol > 0 && rtol < Keys::default_rtol, rtol, Keys::default_rtol) * swing_part;
}

double Tolerances::empty_part(Value position) const {
  const std::vector<Component>& structure = work_.ode.structure();
  return !structure.empty() && structure[work_.build.known(position)->bits].may_regrow ? 0 : usual_empty_part;
}

Term Tolerances::is_empty(Term value, Value position) {
  return abs(value.with(Op::isolate)) <= fma(size(position), empty_part(position), least_size(value));
}

// A derivative by p is of the size of its state over p. If either is 0, nothing tells its unit.
Term Tolerances::absolute(Value position, Direction direction) {
  if (!work_.ode.can_adapt()) return work_.t0.like(Keys::default_atol);
  const Term given = abs(work_.element(work_.keys.atol, position));
  if (!scales_) return given;
  const Term swing =
      lesser(work_.element(scales_->highest, position), -work_.element(scales_->lowest, position));
  Term scale = fma(size(position), empty_part(position) / swing_part,
                   greater(swing, work_.element(scales_->foreseen, position)));
  if (direction) {
    const Term by = abs(work_.held(work_.term(work_.lowering.varied.at(*direction))));
    scale = select(size(position) > 0, size(position), 1) / select(by > 0, by, 1);
  }
  // No tolerance is negative, and saying so helps the passes.
  return abs(select(are_scaled(), fma(scale, floor_ratio(), least_size(scale)), given));
}

Tensor Tolerances::absolute(Direction direction) {
  Tensor given = work_.keys.atol;
  for (Value& element : given.elements) element = abs(work_.term(element));
  if (!scales_) return given;
  return work_.tensors.generate(given.type, {work_.ode.size()},
                                [&](Value i) -> Value { return absolute(i, direction); });
}

Tensor Tolerances::absolute_at_start(const Tensor& y0) {
  if (!scales_) return absolute();
  return work_.tensors.generate(y0.type, y0.shape, [&](Value i) -> Value {
    const Term own = abs(work_.element(y0, i)) * floor_ratio();
    return select(are_scaled(), select(own > 0, own, work_.never()), absolute(i, {}));
  });
}

Term Tolerances::allowed(const Tensor& y0, const Tensor& y1, Value position, Direction direction) {
  const Term rtol = work_.ode.can_adapt() ? work_.term(work_.keys.rtol) : work_.t0.like(Keys::default_rtol);
  const Term before = abs(work_.element(y0, position));
  return fma(greater(before, abs(work_.element(y1, position))), greater(rtol, 1000 * rtol.epsilon()),
             absolute(position, direction));
}

Term Tolerances::is_filling(Value position) {
  return scales_ ? work_.element(scales_->foreseen, position) >= 0 : work_.truth(false);
}

void Tolerances::set_filling(Value position, Term is_filling) {
  work_.tensors.write(scales_->foreseen, position,
                      select(is_filling, greater(work_.element(scales_->foreseen, position), 0), -1));
}

void Tolerances::foresee_if(Term condition, Value position, Term size) {
  const Term before = work_.element(scales_->foreseen, position);
  const Term after = greater(select(is_finite(size), size, 0), greater(before, least_size(before)));
  work_.tensors.write(scales_->foreseen, position, select(condition && before >= 0, after, before));
}

Term Tolerances::is_brief(Term t, Term t_next) const {
  const Term first = scales_ ? *scales_->first_size : lesser(abs(work_.t1 - work_.t0) * 1e-3, 1e-3);
  return abs(t_next - t) <= fma(first, 1e-10, work_.smallest_step(t) * 4);
}

void Tolerances::start(Term first_size) {
  if (scales_) scales_->first_size.set(work_.held(lesser(first_size, abs(work_.t1 - work_.t0) * 4e-3)));
}

void Tolerances::observe_if(Term is_attempt, const Tensor& y) {
  if (!scales_) return;
  work_.tensors.for_each(y.size(), [&](Value i) {
    const Term value = select(is_attempt, work_.held(work_.element(y, i)).with(Op::isolate), 0);
    work_.tensors.write(scales_->highest, i, greater(value, work_.element(scales_->highest, i)));
    work_.tensors.write(scales_->lowest, i, lesser(value, work_.element(scales_->lowest, i)));
  });
}

void Tolerances::allow(Value position, Term error) {
  if (!scales_) return;
  const Term swing = work_.held(error / floor_ratio()).with(Op::isolate);
  work_.tensors.write(scales_->highest, position, greater(swing, work_.element(scales_->highest, position)));
  work_.tensors.write(scales_->lowest, position, lesser(-swing, work_.element(scales_->lowest, position)));
}

// An element that is mostly rounding, such as the drift of an invariant, has no size of its own. In any
// other, a larger floor could hide the error of a long step.
void Tolerances::allow_for_rounding(Step& step, Term t, const Tensor& y, Term t_next) {
  if (!scales_) return;
  constexpr double mostly = 1e3;
  const Tensor noise = step.effect_of(rounding_error_of_slope(work_, t, y));
  work_.tensors.for_each(noise.size(), [&](Value i) {
    const Term error = work_.held(abs(work_.element(noise, i) * (t_next - t))).with(Op::isolate);
    const Term is_noise = abs(work_.element(y, i).with(Op::isolate)) <= error * mostly;
    const Term swing =
        select(is_noise, error * mostly / floor_ratio(), lesser(size(i), error * 4 / floor_ratio()));
    const Term usable = select(is_finite(swing) && error * 30 > allowed(y, y, i), work_.held(swing), 0);
    work_.tensors.write(scales_->highest, i, greater(usable, work_.element(scales_->highest, i)));
    work_.tensors.write(scales_->lowest, i, lesser(-usable, work_.element(scales_->lowest, i)));
  });
}

}  // namespace kernelc::solve
