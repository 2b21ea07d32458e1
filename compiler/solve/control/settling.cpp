#include "compiler/solve/control/settling.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/solve/bounds/perturbation.hpp"
#include "compiler/solve/control/strictness.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Settling::Settling(Workspace& work, StepControl& control, History& history, const Tensor& y0)
    : work_(work), control_(control), history_(history) {
  const dsl::Model& model = work.ode.model();
  if (!model.solve.may_be_endless || !model.noises.empty()) return;
  const Tensor sizes =
      work.tensors.generate(y0.type, y0.shape, [&](Value i) -> Value { return abs(work.observed(y0, i)); });
  carried_ = {work.carry(sizes), work.carry(y0), {work.flow, work.never()}, {work.flow, work.truth(false)}};
}

Term Settling::vanishing_size(const Tensor& largest, Value position) const {
  const Term rtol = work_.ode.can_adapt() ? work_.term(work_.keys.rtol) : work_.t0.like(Keys::default_rtol);
  return work_.element(largest, position) * (lesser(greater(rtol, 1e-14), Keys::default_rtol) * 1e-3);
}

// A derivative is taken times its input, which gives it the unit of the state.
Term Settling::is_calm(const Point& end) {
  // Only a Rosenbrock step, which ends as Newton's method, gets down to the last bits.
  const double epsilon = end.t.epsilon();
  const Term converges =
      work_.truth(work_.ode.method().rosenbrock && !history_.is_kept()) && !work_.term(work_.keys.is_fixed);
  const Term blur = select(converges, end.t.like(8 * epsilon), std::pow(epsilon, 0.75));
  const Tensor largest = work_.tensors.contents(carried_->largest);
  // At the horizon there is no later look, so only the slopes can show that nothing is still adding up.
  const Term is_last = end.t.is(work_.t1);
  const Term time_left = select(is_last, work_.held(abs(end.t - work_.t0)), work_.never());
  const auto unrest = [&](const std::vector<Tensor>& vectors, Tolerances::Direction direction) {
    const Term unit = direction ? control_.tolerances.input_sizes.of(*direction) : blur.like(1);
    const Tensor errors = work_.tensors.generate(end.y.type, end.y.shape, [&](Value i) -> Value {
      const Term size = abs(work_.observed(vectors[0], i)) * unit;
      const Term least = vanishing_size(largest, i);
      const Term own = direction ? (size + work_.element(largest, i)) * blur * 100 : size * blur;
      // What is delayed may be far larger than what is left.
      return select(size <= least && !is_last, history_.is_kept() ? least : fma(size, 4, own), own);
    });
    const Tensor bound = error_of_slope(work_, end.t, end.y, errors);
    const Term any = work_.any_element([&](Value i) {
      const Term slope = abs(work_.observed(vectors[1], i));
      const Term allowed = control_.tolerances.allowed(vectors[0], vectors[0], i, direction);
      return !(slope.is(0) || slope * unit <= work_.observed(bound, i) || slope * time_left <= allowed);
    });
    return select(any, blur.like(1), 0);
  };
  return largest_with_derivatives(work_, {end.y, work_.ode.right_side(end.t, end.y).slope}, unrest).is(0);
}

// An element that has all but vanished must not be on its way back.
Term Settling::is_still(const Point& end) {
  const Tensor largest = work_.tensors.contents(carried_->largest);
  const Tensor slope = work_.ode.right_side(end.t, end.y).slope;
  const Tensor rounding = rounding_error_of_slope(work_, end.t, end.y);
  const auto motion = [&](const std::vector<Tensor>& vectors, Tolerances::Direction direction) {
    const Term any = work_.any_element([&](Value i) {
      const Term before = work_.observed(vectors[0], i);
      const Term now = work_.observed(vectors[1], i);
      const Term is_near =
          abs(now - before) <= control_.tolerances.allowed(vectors[0], vectors[1], i, direction);
      if (direction) return !is_near;
      const Term stays_away =
          abs(now) <= abs(before) || abs(work_.observed(slope, i)) <= work_.observed(rounding, i);
      return !select(abs(now) < vanishing_size(largest, i), stays_away, is_near);
    });
    return select(any, end.t.like(1), 0);
  };
  return largest_with_derivatives(work_, {work_.tensors.contents(carried_->calmed), end.y}, motion).is(0);
}

// Equations that read the time may yet change, and so may an output that reads the past. They are followed
// for as long as rounding lets a step leave the state where it is, which it soon does not if a total is
// conserved.
Term Settling::has_seen_enough(Step& step, Term t, const Point& end) {
  const auto reads_past = [](const dsl::Variable* output) { return output->definition->uses.delay; };
  if (work_.ode.is_autonomous() && std::ranges::none_of(work_.ode.model().outputs, reads_past))
    return work_.truth(true);
  return rounding_in_step(work_, control_.tolerances, step, t, end.y, end.t) > 0.01;
}

void Settling::watch_if(Term has_moved, Step& step, Term t, const Point& end, Term expects) {
  if (!carried_) return;
  const Cell& since = carried_->since;
  work_.flow.branch(has_moved && work_.is_endless, [&] {
    work_.tensors.assign(carried_->largest, [&](Value i) -> Value {
      return greater(abs(work_.observed(end.y, i)), work_.element(carried_->largest, i));
    });
    Term calm = work_.truth(false);
    history_.tied_to_present([&] { calm = is_calm(end) && !expects; });
    const Term age = work_.held(abs(end.t - work_.t0));
    const Cell begins(work_.flow, calm && (*since).is(work_.never()));
    const Term is_due = calm && age >= *since * 2 && history_.earliest_read() - work_.t0 >= *since;
    work_.flow.branch(rarely(is_due), [&] {
      begins.set(!is_still(end));
      carried_->has_settled.set(!*begins && has_seen_enough(step, t, end));
    });
    carried_->has_settled.set(*carried_->has_settled || (calm && end.t.is(work_.t1)));
    since.set(select(*begins, age, select(calm, *since, work_.never())));
    work_.assign_if(*begins, carried_->calmed, end.y);
  });
}

void Settling::finish(Term has_stopped) const {
  work_.fail_if(work_.is_endless && (*control_.t).is(work_.t1) && !has_settled() && !has_stopped,
                Status::max_steps);
}

}  // namespace kernelc::solve
