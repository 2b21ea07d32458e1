#include "compiler/solve/control/tolerances.hpp"

#include <algorithm>

#include "compiler/solve/bounds/perturbation.hpp"

namespace kernelc::solve {
namespace {

// A decay is followed down to this part of the element's size, and below that the element is empty.
constexpr double usual_empty_part = 1e-12;
// One that changes sign is followed down to this part of its swing.
constexpr double swing_part = 1e-3;

/// Far enough above the subnormal numbers for a tolerance.
Term least_size(Term like) { return like.like(like.type() == ir::Type::f32 ? 1e-33 : 1e-300); }

/// A scalar, if all the elements have the same.
Tensor empty_parts_of(Workspace& work) {
  Values parts;
  for (const bool regrows : elements_that_regrow(work.ode.model()))
    parts.push_back(work.t0.like(regrows ? 0 : usual_empty_part));
  if (std::ranges::count(parts, parts.at(0)) == std::ssize(parts)) return work.tensors.scalar(parts[0]);
  return {work.t0.type(), {work.ode.size()}, std::move(parts)};
}

}  // namespace

Tolerances::Tolerances(Workspace& work) : input_sizes(work), work_(work) {
  if (!work.ode.model().solve.scales_atol) return;
  const auto filled = [&](Term value) { return work.carry_elements([&](Value) -> Value { return value; }); };
  const Term zero = work.t0.like(0);
  const Term bound = select(are_scaled(), -work.never(), work.never());
  scales_ = {.empty_parts = empty_parts_of(work),
             .highest = filled(zero),
             .lowest = filled(zero),
             .noise = filled(zero),
             .foreseen = filled(zero.like(-1)),
             .absolute = filled(work.element(work.keys.atol, work.build.integer(0))),
             .floor = filled(-bound),
             .ceiling = filled(bound),
             .first_size = {work.flow, zero}};
}

Term Tolerances::are_scaled() const {
  if (!work_.ode.model().solve.scales_atol) return work_.truth(false);
  return !work_.term(work_.keys.has_atol) && !work_.term(work_.keys.is_fixed);
}

Term Tolerances::size(Value position) {
  return greater(work_.element(scales_->highest, position), -work_.element(scales_->lowest, position));
}

// An `rtol` of 0 or a loose one does not loosen the floor.
Term Tolerances::floor_ratio() const {
  const Term rtol = abs(work_.term(work_.keys.rtol));
  return select(rtol > 0 && rtol < Keys::default_rtol, rtol, Keys::default_rtol) * swing_part;
}

Term Tolerances::empty_part(Value position) const { return work_.element(scales_->empty_parts, position); }

Term Tolerances::empty_size(Value position) {
  return fma(size(position), empty_part(position), least_size(work_.t0));
}

Term Tolerances::is_empty(Term value, Value position) {
  return abs(value.with(Op::isolate)) <= empty_size(position);
}

Term Tolerances::is_negligible(Term error, Value position) {
  return empty_part(position) > 0 && error <= size(position) * floor_ratio() * (1 / swing_part);
}

// If a state has only been 0, nothing tells its unit.
Term Tolerances::absolute(Value position, Direction direction) {
  if (!work_.ode.can_adapt()) return work_.t0.like(Keys::default_atol);
  const Term given = abs(work_.element(work_.keys.atol, position));
  if (!scales_) return given;
  const Term swing =
      lesser(work_.element(scales_->highest, position), -work_.element(scales_->lowest, position));
  Term scale = fma(size(position), empty_part(position) * (1 / swing_part),
                   greater(swing, work_.element(scales_->foreseen, position)));
  Term least = work_.element(scales_->noise, position);
  if (direction) {
    const Term own = select(size(position) > 0, size(position), 1);
    scale = select(is_filling(position), work_.never(),
                   input_sizes.scale_of_derivative(*direction, position, own));
    least = least * (given.like(1) / input_sizes.of(*direction));
  }
  // No tolerance is negative, and saying so helps the passes.
  return abs(select(are_scaled(), fma(scale, floor_ratio(), least + least_size(scale)), given));
}

Tensor Tolerances::for_norm(Direction direction) {
  Tensor given = work_.keys.atol;
  for (Value& element : given.elements) element = abs(work_.term(element));
  if (!scales_) return given;
  return work_.tensors.generate(given.type, {work_.ode.size()}, [&](Value i) -> Value {
    return direction ? absolute(i, direction) : abs(work_.element(scales_->absolute, i));
  });
}

Tensor Tolerances::absolute_at_start(const Tensor& y0) {
  if (!scales_) return for_norm();
  return work_.tensors.generate(y0.type, y0.shape, [&](Value i) -> Value {
    const Term own = abs(work_.element(y0, i)) * floor_ratio();
    return select(are_scaled(), select(own > 0, own, work_.never()), absolute(i));
  });
}

Term Tolerances::attainable_rtol() const {
  const Term rtol = work_.ode.can_adapt() ? work_.term(work_.keys.rtol) : work_.t0.like(Keys::default_rtol);
  return greater(rtol, 1000 * rtol.epsilon());
}

Term Tolerances::allowed(const Tensor& y0, const Tensor& y1, Value position, Direction direction) {
  const Term before = abs(work_.element(y0, position));
  return fma(greater(before, abs(work_.element(y1, position))), attainable_rtol(),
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

Term Tolerances::brief_step(Term t) const {
  const Term first = scales_ ? *scales_->first_size : lesser(abs(work_.t1 - work_.t0) * 1e-3, 1e-3);
  return fma(first, 1e-10, work_.smallest_step(t) * 4);
}

void Tolerances::start(Term first_size) {
  if (scales_) scales_->first_size.set(work_.held(lesser(first_size, abs(work_.t1 - work_.t0) * 4e-3)));
}

Term Tolerances::are_outdated(const Tensor& y1) {
  const auto is_outside = [&](Value i) -> Value {
    const Term value = work_.element(y1, i).with(Op::isolate);
    return value < work_.element(scales_->floor, i) || value > work_.element(scales_->ceiling, i);
  };
  return work_.term(work_.tensors.fold(
      y1.size(), is_outside, [&](Value a, Value b) -> Value { return work_.term(a) || work_.term(b); }));
}

void Tolerances::settle(const Tensor& y) {
  constexpr double room = 16;
  work_.for_each_element([&](Value i) {
    const Term least = empty_size(i);
    const Term is_gone = is_empty(work_.held(work_.element(y, i)), i);
    const auto limit = [&](Term extreme) {
      return select(is_filling(i), -work_.never(),
                    select(is_gone, least, select(extreme > least, extreme * room, -least)));
    };
    const Term ceiling = limit(work_.element(scales_->highest, i));
    const Term floor = -limit(-work_.element(scales_->lowest, i));
    work_.tensors.write(scales_->absolute, i, absolute(i));
    work_.tensors.write(scales_->ceiling, i, ceiling);
    work_.tensors.write(scales_->floor, i, floor);
  });
}

void Tolerances::excuse_if(Term condition, Value position, Term error) {
  const Term before = work_.element(scales_->absolute, position);
  work_.tensors.write(scales_->absolute, position, select(condition, greater(error, before), before));
  work_.tensors.write(scales_->ceiling, position,
                      select(condition, -work_.never(), work_.element(scales_->ceiling, position)));
}

void Tolerances::observe(const Tensor& y) {
  work_.for_each_element([&](Value i) {
    const Term value = work_.held(work_.element(y, i)).with(Op::isolate);
    work_.tensors.write(scales_->highest, i, greater(value, work_.element(scales_->highest, i)));
    work_.tensors.write(scales_->lowest, i, lesser(value, work_.element(scales_->lowest, i)));
  });
}

void Tolerances::allow(Value position, Term error) {
  if (!scales_) return;
  const Term before = work_.element(scales_->noise, position);
  work_.tensors.write(scales_->noise, position, greater(work_.held(error).with(Op::isolate), before));
  work_.tensors.write(scales_->absolute, position, absolute(position));
}

// The bound on rounding is some 30 times what it does to an estimate.
//
// An element that is mostly rounding, such as the drift of an invariant, has no size of its own, and nor has
// the foot of a pulse. In any other, a larger floor could hide what a long step loses of a fast exchange.
void Tolerances::allow_for_rounding(Step& step, const Tensor& estimate, Term t, const Tensor& y,
                                    Term t_next) {
  constexpr double mostly = 1e3;
  const Tensor noise = step.effect_of(rounding_error_of_slope(work_, t, y));
  work_.for_each_element([&](Value i) {
    const Term error = work_.held(abs(work_.element(noise, i) * (t_next - t))).with(Op::isolate);
    const auto size_in = [&](const Tensor& vector) {
      return abs(work_.element(vector, i).with(Op::isolate));
    };
    // Beside a pole, the rounding of `t` is large too, but the slope is larger.
    const Term change =
        abs(work_.element(step.solution, i).with(Op::isolate) - work_.element(y, i).with(Op::isolate));
    const Term is_noise = size_in(y) <= error * mostly && change <= error;
    const Term gain = size_in(step.solution) - size(i);
    const Term is_soaring = gain * abs(t - work_.t0) > size(i) * abs(t_next - t) * 8;
    const Term explains_error = error * 30 > greater(allowed(y, y, i), size_in(estimate));
    // No shorter step would spare an algebraic element its rounding.
    const Term usual =
        select(work_.ode.is_algebraic(i), error * 4, lesser(size(i) * floor_ratio(), error * 4));
    const Term floor = select(is_noise, error * mostly, select(is_soaring, error * 30, usual));
    allow(i, select(is_finite(floor) && explains_error, floor, 0));
  });
}

}  // namespace kernelc::solve
