#include "compiler/solve/control/step_control.hpp"

#include "compiler/solve/control/first_step.hpp"
#include "compiler/solve/control/slope_error.hpp"
#include "compiler/solve/control/strictness.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {
namespace {

constexpr std::int64_t first_patience = 4;

/// Keeps the first failure.
Term first_of(Term failure, Term condition, Term status) {
  return select(failure.is(0) && condition, status, failure);
}

}  // namespace

StepControl::StepControl(Workspace& work, const Tensor& y0)
    : t(work.flow, work.t0),
      attempts(work.flow, work.build.integer(0)),
      accepted(work.flow, work.build.integer(0)),
      tolerances(work),
      filling(work, tolerances),
      work_(work),
      grid_point_(work.flow, work.build.real(ir::Type::f64, 1)),
      size_(work.flow, work.never()),
      previous_error_(work.flow, work.t0.like(1)),
      patience_(work.flow, work.build.integer(first_patience)),
      has_rescaled_(work.truth(false)),
      strictness_(work.t0.like(1)) {
  work.fail_if(!keys_are_sound(), Status::invalid);
  work.fail_if(!is_finite(work.t1 - work.t0) || !work.poison(y0).is(0), Status::non_finite);

  first_slope = work.ode.derivative(work.t0, y0);
  work.note(Note::slope, first_slope);
  work.lowering.refuse_certain(work.flow.fault());
  const Term moves = !work.t0.is(work.t1);
  work.fail_if(moves, work.take_fault());
  work.fail_if(moves && !work.poison(first_slope).is(0), Status::non_finite);
  if (!work.ode.can_adapt()) return;
  size_.set_if(!work.term(work.keys.is_fixed), first_size(y0));
  tolerances.start(*size_);
}

Term StepControl::keys_are_sound() {
  const Keys& keys = work_.keys;
  const auto term = [&](Value value) { return work_.term(value); };
  const Term budget = term(keys.max_steps) >= 0;
  const Term fixed = abs(term(keys.dt)) > 0;
  if (!work_.ode.can_adapt()) return budget && fixed;
  const Value atol = work_.tensors.fold(
      keys.atol.size(), [&](Value i) -> Value { return term(work_.tensors.read(keys.atol, i)) >= 0; },
      [&](Value a, Value b) -> Value { return term(a) && term(b); });
  const Term steps = abs(term(keys.dt_max)) > 0 && (!term(keys.has_dt0) || abs(term(keys.dt0)) > 0);
  return budget && select(term(keys.is_fixed), fixed, term(atol) && term(keys.rtol) >= 0 && steps);
}

Term StepControl::first_size(const Tensor& y0) {
  const Keys& keys = work_.keys;
  const Value wanted = work_.flow.choose(
      keys.has_dt0, [&]() -> Value { return abs(work_.term(keys.dt0)); },
      [&]() -> Value {
        return estimate_first_step(work_.ode, work_.build, work_.tensors, keys, work_.t0,
                                   tolerances.absolute_at_start(y0), y0, first_slope);
      });
  // The estimate's probe is no part of the solution, and neither are its faults.
  work_.flow.take_fault();
  return limited(work_.term(wanted), work_.t0);
}

void StepControl::restart(const Point& point) {
  filling.restart(point.t);
  if (!work_.ode.can_adapt() || !has_blind_spot(work_.ode.method())) return;
  work_.flow.branch(!work_.term(work_.keys.is_fixed) && !point.t.is(work_.t1), [&] {
    std::ignore = work_.flow.deferring_fault([&] {
      const Term estimate =
          estimate_first_step(work_.ode, work_.build, work_.tensors, work_.keys, work_.held(point.t),
                              tolerances.absolute_at_start(point.y), point.y, point.slope);
      size_.set(limited(lesser(work_.held(estimate), *size_), point.t));
    });
  });
}

Term StepControl::limited(Term wanted, Term time) const {
  return lesser(greater(wanted, work_.smallest_step(time)), abs(work_.term(work_.keys.dt_max)));
}

// Rounding may have lengthened the step, by enough to undo its shrinking.
Term StepControl::taken_to(Term t_next) const { return lesser(abs(t_next - *t), *size_); }

// Counted from `t0` in f64, so that rounding does not pile up. A point that misses `t1` by rounding is `t1`.
Term StepControl::next_on_grid() const {
  const Term t0 = work_.t0;
  const Term t1 = work_.t1;
  const Term dt = abs(work_.term(work_.keys.dt));
  const Term point =
      fma(*grid_point_, (dt * work_.direction).to(ir::Type::f64), t0.to(ir::Type::f64)).to(t0.type());
  const Term slack = lesser(greater(abs(t0), abs(t1)) * (4 * t0.epsilon()), dt * 0.25);
  return select((t1 - point) * work_.direction <= slack, t1, point);
}

// A time that misses a point of the grid by rounding is that point.
Term StepControl::fraction_of_cell(Term time) const {
  const auto wide = [](Term value) { return value.to(ir::Type::f64); };
  const Term per_dt = (*grid_point_).like(1) / wide(work_.progress(abs(work_.term(work_.keys.dt))));
  const Term cells = (wide(time) - wide(work_.t0)) * per_dt;
  const Term slack = lesser(wide(work_.slack(abs(time) + abs(work_.t0))) * abs(per_dt), 0.25);
  const Term point = cells.with(Op::round);
  const Term counted = select(abs(cells - point) <= slack, point, cells) + 1;
  const Term fraction = lesser(greater(counted - *grid_point_, 0), 1).to(time.type());
  if (!has_derivatives(work_)) return fraction;
  return work_.held(fraction) + select(counted <= *grid_point_ + 1, drift(work_, cells), 0).to(time.type());
}

void StepControl::pass_grid_point_if(Term has_moved, bool may_fall_short) {
  work_.flow.branch(work_.keys.is_fixed, [&] {
    const Term is_passed = may_fall_short ? has_moved && work_.has_reached(*t, work_.progress(next_on_grid()))
                                          : work_.truth(true);
    grid_point_.set_if(is_passed, *grid_point_ + 1);
  });
}

void StepControl::catch_up_with_grid() {
  work_.flow.branch(work_.keys.is_fixed, [&] {
    const auto wide = [&](Term value) { return work_.held(value).to(ir::Type::f64); };
    const Term t0 = wide(work_.t0);
    const Term dt = abs(wide(work_.term(work_.keys.dt)));
    const Term slack = lesser(wide(work_.slack(*t)) + abs(t0) * (4 * t0.epsilon()), dt * 0.25);
    const Term passed = ((abs(wide(*t) - t0) + slack) / dt).with(Op::floor);
    grid_point_.set(greater(passed + 1, *grid_point_));
  });
}

Term StepControl::next_time() {
  const auto by_size = [&]() -> Value {
    const Term point = work_.held(fma(*size_, work_.direction, *t));
    return select(*size_ >= abs(work_.t1 - *t), work_.t1, point);
  };
  const auto by_grid = [&]() -> Value {
    const Term point = next_on_grid();
    if (!work_.ode.switches().has_located()) return point;
    return select(*size_ * 1.01 >= abs(point - *t), point, work_.held(fma(*size_, work_.direction, *t)));
  };
  const Value time = work_.flow.choose(work_.keys.is_fixed, by_grid, by_size);
  return work_.term(work_.build.label(time, {"t_next"}));
}

Term StepControl::error_norm(std::span<const Tensor> errors, const Tensor& y0, const Tensor& y1,
                             const Tensor& atol) {
  const Term fine = work_.term(work_.ode.norm(errors[0], y0, y1, atol, work_.keys.rtol));
  if (errors.size() == 1) return fine;
  // fine^2 / sqrt(fine^2 + crude^2), without squaring either. A crude error that overflowed must not pass as
  // 0.
  const Term weight = work_.term(work_.lowering.constant(dsl::Kind::real, work_.ode.method().low_weight));
  const Term crude = work_.term(work_.ode.norm(errors[1], y0, y1, atol, work_.keys.rtol)) * weight;
  const Term ratio = crude / fine;
  const Term tempered = fine / sqrt(fma(ratio, ratio, 1));
  return fma(crude, 0, select(fine.is(0), fine, tempered));
}

// With its ends held still, the derivative of a step is that step on the variational equations, and the
// derivative of its error estimate is their error estimate.
Term StepControl::largest_error(Step& step, const Tensor& y, Term t_next) {
  std::vector<Tensor> vectors = {y, step.solution};
  std::ranges::move(step.errors(), std::back_inserter(vectors));
  const auto norm = [&](const std::vector<Tensor>& all, Tolerances::Direction direction) {
    const Tensor atol = tolerances.for_norm(direction);
    const Term size = error_norm(std::span(all).subspan(2), all[0], all[1], atol);
    if (direction) return size;
    work_.note(Note::errors, all[2]);
    work_.note(Note::absolute_tolerances, atol);
    return work_.noted(Note::error_of_states,
                       work_.ode.model().solve.may_be_endless ? size / strictness_ : size);
  };
  Term largest = largest_with_derivatives(work_, vectors, norm);
  if (controls_slopes(work_.ode))
    largest = largest * magnification_in_slopes(work_, tolerances, step, *t, y, t_next);
  return work_.noted(Note::error, work_.term(work_.build.label(largest.with(Op::estimate), {"error"})));
}

// Gives a limit on the next step.
Term StepControl::rescale(Step& step, const Tensor& y, Term t_next, Term is_attempt) {
  // Rounding shows as rejections, or as steps that stay short. It is also looked for before giving up.
  const Term trouble = *attempts - *accepted + (*attempts).with(Op::shift_right, work_.build.integer(5));
  const Term suspects_rounding =
      tolerances.are_scaled() && (trouble >= *patience_ || taken_to(t_next) <= work_.smallest_step(*t));
  has_rescaled_ = is_attempt && (tolerances.are_outdated(step.solution) || suspects_rounding);
  const Cell longest(work_.flow, work_.never());
  work_.flow.branch(rarely(has_rescaled_), [&] {
    const Tensor estimate = step.errors()[0];
    tolerances.observe(y);
    work_.flow.branch(suspects_rounding, [&] {
      tolerances.allow_for_rounding(step, estimate, *t, y, t_next);
      patience_.set(trouble + trouble.with(Op::shift_right, work_.build.integer(1)) + first_patience);
    });
    longest.set(filling.review(step, estimate, *t, y, t_next));
  });
  return *longest;
}

StepControl::Verdict StepControl::judge(Step& step, const Tensor& y, Term t_next, Term is_cut,
                                        Term is_attempt, const Veto& veto) {
  const Term overflow = work_.poison(step.solution);
  tolerances.input_sizes.observe(y);
  const Term longest = tolerances.may_be_scaled() ? rescale(step, y, t_next, is_attempt) : work_.never();
  if (work_.ode.can_adapt()) {
    strictness_ = work_.term(work_.flow.choose(
        work_.is_endless,
        [&]() -> Value { return strictness_near_rest(work_, tolerances, step, *t, y, t_next); },
        [&]() -> Value { return strictness_; }));
  }
  // A first Rosenbrock step that is far too long can damp a growing element, and estimate no error. One that
  // was only just too long stands, since the limit moves from step to step.
  Veto with_filling = veto;
  if (tolerances.may_be_scaled() && work_.ode.method().rosenbrock)
    with_filling.unless_smallest = veto.unless_smallest || work_.held(abs(t_next - *t)) > longest * 2;
  const lower::Flow::Frame frame(work_.flow);
  const Cell passed(work_.flow, work_.truth(true));
  const Cell failure(work_.flow, work_.code(Status::ok));
  const Cell next_size(work_.flow, *size_);
  const Cell error(work_.flow, *previous_error_);
  const auto keep = [&](const Verdict& verdict) {
    passed.set(verdict.is_accepted);
    failure.set(verdict.failure);
    next_size.set(verdict.next_size);
    error.set(verdict.error_to_remember);
  };
  work_.flow.branch(
      work_.keys.is_fixed, [&] { keep(judge_fixed(overflow)); },
      [&] { keep(judge_adaptive(largest_error(step, y, t_next), overflow, t_next, is_cut, with_filling)); });
  if (tolerances.may_be_scaled()) next_size.set(lesser(longest, *next_size));
  failure.set(first_of(*failure, t_next.is(*t), work_.code(Status::step_too_small)));
  return {work_.term(work_.build.label(*passed && (*failure).is(0), {"accepted"})), *failure, *next_size,
          *error};
}

StepControl::Verdict StepControl::judge_fixed(Term overflow) {
  return {work_.truth(true), first_of(work_.take_fault(), !overflow.is(0), work_.code(Status::non_finite)),
          *size_, *previous_error_};
}

StepControl::Verdict StepControl::judge_adaptive(Term error, Term overflow, Term t_next, Term is_cut,
                                                 const Veto& veto) {
  const Term is_sane = fma(error, 0, overflow).is(0);
  const Term taken = taken_to(t_next);
  const Term is_smallest = taken <= work_.smallest_step(*t);
  const Term passed = is_sane && error <= 1 && (!veto.unless_smallest || is_smallest) && !veto.always;

  // A wild trial stage may leave an array that the solution never does, so a fault counts only in an
  // attempt that is accurate, or cannot be made smaller.
  const Term fault = work_.take_fault();
  const Term is_stuck = !passed && is_smallest;
  Term failure = select(passed || is_stuck, fault, 0);

  // An accepted error is at most 1, and one this large says no more than that the attempt failed. The limits
  // show the passes that a controller's powers have no special cases.
  const double largest =
      error.type() == ir::Type::f32 ? std::numeric_limits<float>::max() : ir::largest_ordinary_base;
  const Term asked =
      work_.term(work_.ode.step_factor(lesser(error, largest), lesser(*previous_error_, 1), passed));
  failure = first_of(failure, is_sane, work_.take_fault());
  failure = first_of(failure, is_stuck, work_.code(Status::step_too_small));
  // A factor that could not make progress, such as the NaN of 0/0, gives way to a fivefold change.
  const Term is_usable = is_sane && asked > 0 && (passed || asked < 1);
  const Term factor = select(is_usable, asked, select(passed, asked.like(5), 0.2));
  const Term wanted = taken * factor;
  const Term keeps_pace = is_cut && factor >= 1 && wanted < *size_;
  return {passed, failure, limited(select(keeps_pace, *size_, wanted), select(passed, t_next, *t)),
          select(passed && !keeps_pace, error, *previous_error_)};
}

// An exact step asks for a longer one, even if a root cut it short. Without end, that would blur the roots.
void StepControl::stop_at_root(Term time, Term length) {
  t.set(time);
  const Term longest = work_.held(greater(abs(time - work_.t0) * 10, abs(length)));
  if (work_.ode.can_adapt()) size_.set_if(!work_.term(work_.keys.is_fixed), lesser(*size_, longest));
}

void StepControl::retreat_if(Term condition, Term t_next) {
  work_.fail_if(condition && work_.term(work_.keys.is_fixed), Status::non_finite);
  if (work_.ode.can_adapt()) size_.set_if(condition, limited(abs(t_next - *t) * 0.2, *t));
}

void StepControl::record_if(Term counts, const Verdict& verdict) {
  const auto one_if = [&](Term condition) { return select(condition, (*attempts).like(1), 0); };
  work_.fail_if(counts, verdict.failure);
  size_.set_if(counts, verdict.next_size);
  previous_error_.set_if(counts, verdict.error_to_remember);
  attempts.set(*attempts + one_if(counts));
  accepted.set(*accepted + one_if(counts && verdict.is_accepted));
}

}  // namespace kernelc::solve
