#include "compiler/solve/step_control.hpp"

#include "compiler/solve/first_step.hpp"
#include "compiler/solve/rosenbrock.hpp"
#include "compiler/solve/runge_kutta.hpp"

namespace kernelc::solve {

StepControl::StepControl(Workspace& work, const Tensor& y0)
    : t(work.flow, work.t0),
      attempts(work.flow, work.build.integer(0)),
      accepted(work.flow, work.build.integer(0)),
      work_(work),
      grid_point_(work.flow, work.build.real(ir::Type::f64, 1)),
      size_(work.flow, work.t0.like(0)),
      previous_error_(work.flow, work.t0.like(1)) {
  work.fail_if(!keys_are_sound(), Status::invalid);
  work.fail_if(!is_finite(work.t1 - work.t0) || !work.poison(y0).is(0), Status::non_finite);

  first_slope = work.ode.derivative(work.t0, y0);
  work.lowering.refuse_certain(work.flow.fault());
  const Term moves = !work.t0.is(work.t1);
  work.fail_if(moves, work.take_fault());
  work.fail_if(moves && !work.poison(first_slope).is(0), Status::non_finite);
  if (work.ode.can_adapt()) size_.set(first_size(y0));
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
        return estimate_first_step(work_.ode, work_.build, work_.tensors, keys, y0, first_slope);
      });
  // The estimate's probe is no part of the solution, and neither are its faults.
  work_.flow.take_fault();
  return limited(work_.term(wanted), work_.t0);
}

// Below a few units in the last place of `t`, the stages' times cannot be told apart.
Term StepControl::smallest_step(Term time) const {
  const double tiniest =
      time.type() == ir::Type::f32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return fma(abs(time), 8 * time.epsilon(), tiniest);
}

Term StepControl::limited(Term wanted, Term time) const {
  return lesser(greater(wanted, smallest_step(time)), abs(work_.term(work_.keys.dt_max)));
}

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

void StepControl::pass_grid_point(bool is_sure) {
  work_.flow.branch(work_.keys.is_fixed, [&] {
    const Term is_passed =
        is_sure ? work_.truth(true) : work_.has_reached(*t, work_.progress(next_on_grid()));
    grid_point_.set_if(is_passed, *grid_point_ + 1);
  });
}

Term StepControl::next_time() {
  const auto by_size = [&]() -> Value {
    const Term point = work_.held(fma(*size_, work_.direction, *t));
    return select(*size_ >= abs(work_.t1 - *t), work_.t1, point);
  };
  const Value time =
      work_.flow.choose(work_.keys.is_fixed, [&]() -> Value { return next_on_grid(); }, by_size);
  return work_.term(work_.build.label(time, {"t_next"}));
}

Step StepControl::step_to(Term t_next, const Tensor& y, const Tensor& slope) {
  const auto method = work_.ode.method().rosenbrock ? rosenbrock_step : runge_kutta_step;
  return method(work_.ode, work_.lowering, work_.flow, work_.term(work_.build.label(*t, {"t"})), t_next, y,
                slope);
}

Term StepControl::error_norm(const std::vector<Tensor>& errors, const Tensor& y0, const Tensor& y1) {
  const Term fine = work_.term(work_.ode.norm(errors[0], y0, y1, work_.keys));
  if (errors.size() == 1) return fine;
  // fine^2 / sqrt(fine^2 + crude^2), without squaring either. A crude error that overflowed must not pass as
  // 0.
  const Term weight = work_.term(work_.lowering.constant(dsl::Kind::real, work_.ode.method().low_weight));
  const Term crude = work_.term(work_.ode.norm(errors[1], y0, y1, work_.keys)) * weight;
  const Term ratio = crude / fine;
  const Term tempered = fine / sqrt(fma(ratio, ratio, 1));
  return fma(crude, 0, select(fine.is(0), fine, tempered));
}

// With its ends held still, the derivative of a step is that step on the variational equations, and the
// derivative of its error estimate is their error estimate.
Term StepControl::largest_error(const Step& step, const Tensor& y) {
  const std::vector<Tensor> errors = step.errors();
  Term largest = error_norm(errors, y, step.solution);
  std::int64_t directions = 0;
  for (const auto& [input, first] : work_.lowering.directions) directions += input->type.size();
  for (std::int64_t direction = 0; direction < directions; ++direction) {
    const auto column = [&](const Tensor& vector) {
      return work_.tensors.generate(vector.type, vector.shape, [&](Value i) {
        return work_.build.access(Op::derivative, vector.type, direction, work_.tensors.read(vector, i));
      });
    };
    std::vector<Tensor> column_errors;
    for (const Tensor& error : errors) column_errors.push_back(column(error));
    const Tensor before = column(y);
    largest = largest.with(Op::max, error_norm(column_errors, before, column(step.solution)));
  }
  return work_.term(work_.build.label(work_.build(Op::estimate, work_.held(largest)), {"error"}));
}

Term StepControl::judge(const Step& step, const Tensor& y, Term t_next, Term is_cut) {
  const Term overflow = work_.poison(step.solution);
  const Cell passed(work_.flow, work_.truth(true));
  const auto judge_fixed = [&] {
    work_.failure.set(work_.take_fault());
    work_.fail_if(!overflow.is(0), Status::non_finite);
  };
  work_.flow.branch(work_.keys.is_fixed, judge_fixed,
                    [&] { passed.set(judge_adaptive(largest_error(step, y), overflow, t_next, is_cut)); });
  work_.fail_if(t_next.is(*t), Status::step_too_small);
  attempts.set(*attempts + 1);
  return work_.term(work_.build.label(*passed && (*work_.failure).is(0), {"taken"}));
}

Term StepControl::judge_adaptive(Term error, Term overflow, Term t_next, Term is_cut) {
  const Term is_sane = fma(error, 0, overflow).is(0);
  const Term passed = is_sane && error <= 1;

  // A wild trial stage may leave an array that the solution never does, so a fault counts only in an
  // attempt that is accurate, or cannot be made smaller.
  const Term fault = work_.take_fault();
  const Term taken = abs(t_next - *t);
  const Term is_stuck = !passed && lesser(taken, *size_) <= smallest_step(*t);
  work_.failure.set(select(passed || is_stuck, fault, 0));

  const Term asked = work_.term(work_.ode.step_factor(error, *previous_error_, passed));
  work_.fail_if(is_sane, work_.take_fault());
  work_.fail_if(is_stuck, Status::step_too_small);
  // A factor that could not make progress, such as the NaN of 0/0, gives way to a fivefold change.
  const Term is_usable = is_sane && asked > 0 && (passed || asked < 1);
  const Term factor = select(is_usable, asked, select(passed, asked.like(5), 0.2));
  const Term wanted = taken * factor;
  const Term keeps_pace = is_cut && factor >= 1 && wanted < *size_;
  size_.set(limited(select(keeps_pace, *size_, wanted), select(passed, t_next, *t)));
  previous_error_.set_if(passed && !keeps_pace, error);
  return passed;
}

}  // namespace kernelc::solve
