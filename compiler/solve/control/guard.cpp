#include "compiler/solve/control/guard.hpp"

#include "compiler/solve/linear/constraint_rows.hpp"
#include "compiler/solve/sensitivity/tangents.hpp"

namespace kernelc::solve {

Guard::Guard(Workspace& work, StepControl& control)
    : work_(work), control_(control), growth_(work.flow, work.never()) {}

// A bound on the remainder is several times the error that it can cause.
Term Guard::is_too_long(const Enclosure& equations, Step& step, const Point& start, const Point& end) {
  constexpr double leniency = 4;
  Tolerances& tolerances = control_.tolerances;
  const Enclosure::Finding finding = equations.examine(start, end);
  const Term is_brief = tolerances.is_brief(start.t, end.t);
  const Cell matters(work_.flow, work_.truth(false));
  const Cell meets_pole(work_.flow, work_.truth(false));
  work_.flow.branch(!work_.term(work_.keys.is_fixed), [&] {
    const Term length = work_.held(abs(end.t - start.t));
    // A pulse whose height is 0 still makes up the derivative by that height.
    const auto excess = [&](const std::vector<Tensor>& vectors, Tolerances::Direction direction) {
      const Tensor effects = step.effect_of(vectors[0]);
      const Term exceeds = work_.any_element([&](Value i) {
        const Term error = abs(work_.element(effects, i).with(Op::isolate)) * length;
        return error > tolerances.allowed(vectors[1], vectors[2], i, direction) * leniency;
      });
      return select(exceeds, length.like(1), 0);
    };
    const auto is_unbounded = [&](Value i) {
      return work_.element(finding.remainders, i).with(Op::isolate).is(work_.never());
    };
    matters.set(work_.any_element(is_unbounded) ||
                largest_with_derivatives(work_, {finding.remainders, start.y, end.y}, excess) > 0);
    // Beside a pole of any other kind, even a brief step moves the state. Beside 0 / 0 it does not.
    meets_pole.set(work_.any_element([&](Value i) {
      const auto size_in = [&](const Tensor& vector) {
        return abs(work_.element(vector, i).with(Op::isolate));
      };
      const Term way = greater(size_in(start.slope), size_in(end.slope)) * length;
      Term moves_far = way > size_in(start.y) * 1e-3 && size_in(start.y) > tolerances.absolute(i);
      if (tolerances.may_be_scaled())
        moves_far = select(
            tolerances.are_scaled(),
            way > tolerances.size(i) * 1e-3 && !tolerances.is_filling(i) && way > size_in(start.y) * 1e-3,
            moves_far);
      return is_unbounded(i) && (finding.crosses_pole || moves_far);
    }));
  });
  const Term is_long_for_roots = abs(end.t - start.t) > work_.span_at(end.t) * 1e-12;
  return ((*matters || (finding.hides_root && is_long_for_roots)) && !is_brief) || *meets_pole;
}

std::pair<Point, Point> Guard::ends_of(Step& step, const Tensor& y, Term t_next) {
  const Term t = *control_.t;
  const Step::Slopes slopes =
      control_.filling.straightened(step.slopes_at_ends(), y, step.solution, t_next - t);
  return {{t, y, slopes.first}, {t_next, step.solution, slopes.last}};
}

// Where two solutions of the constraints nearly cross, a step that goes straight on shows no error. But the
// determinant falls towards such a place, and has the other sign on the other solution.
Term Guard::may_change_branch(const Tensor& y, Term t_next, const Tensor& y_next) {
  if (work_.ode.constraints() == nullptr) return work_.truth(false);
  Term changes = work_.truth(false);
  work_.flow.deferring_fault([&] {
    const Tensor before = determinants(work_.ode, work_.lowering, work_.flow, *control_.t, y);
    const Tensor after = determinants(work_.ode, work_.lowering, work_.flow, t_next, y_next);
    changes = work_.any_element([&](Value i) {
      const Term start = work_.observed(before, i);
      const Term end = work_.observed(after, i);
      return have_opposite_signs(start, end) || abs(end) * 4 < abs(start);
    });
  });
  return changes;
}

StepControl::Verdict Guard::judge(Step& step, const Tensor& y, Term t_next, Term is_cut, Term is_attempt,
                                  const SlopeField& watched) {
  const auto by_error = [&](StepControl::Veto veto) {
    veto.unless_smallest = veto.unless_smallest || may_change_branch(y, t_next, step.solution);
    return control_.judge(step, y, t_next, is_cut, is_attempt, veto);
  };
  const StepControl::Veto none{work_.truth(false), work_.truth(false)};
  if (!step.is_smooth() || (!work_.ode.can_adapt() && !work_.ode.switches().has_located()))
    return by_error(none);
  const auto read = [&](Term t, const Tensor& state) {
    const Tensor outside = work_.ode.watched_slope;
    if (watched) work_.ode.watched_slope = watched(t, state);
    std::vector<Tensor> results = work_.ode.read_with_event_functions(t, state);
    work_.ode.watched_slope = outside;
    return results;
  };
  const Enclosure equations(work_, y, read, false);
  if (equations.is_trivial()) return by_error(none);
  if (!equations.has_only_poles()) {
    const StepControl::Verdict verdict = by_error(none);
    const auto [start, end] = ends_of(step, y, t_next);
    return review(verdict, equations, step, start, end, is_attempt);
  }
  // Asking no more spares the step a rare branch, and all that it would have to keep for one.
  const auto [start, end] = ends_of(step, y, t_next);
  // The last stage has worked out the divisors already.
  const Enclosure::Glance glance =
      equations.glance(start, {end.t, step.last_stage.value_or(end.y), end.slope});
  // A distance does not change sign, so one that the smallest step cannot resolve is a collision.
  const bool are_distances = Value{glance.crosses_pole} == none.always;
  return by_error(are_distances ? StepControl::Veto{none.always, glance.is_in_doubt}
                                : StepControl::Veto{glance.is_in_doubt, glance.crosses_pole});
}

StepControl::Verdict Guard::review(const StepControl::Verdict& verdict, const Enclosure& equations,
                                   Step& step, const Point& start, const Point& end, Term is_attempt) {
  const bool has_conditions = work_.ode.switches().has_located();
  const Term is_fixed = work_.term(work_.keys.is_fixed);
  const Term is_in_doubt = equations.glance(start, end).is_in_doubt;
  const Cell is_refused(work_.flow, work_.truth(false));
  const Cell failure(work_.flow, verdict.failure);
  const Cell next_size(work_.flow, verdict.next_size);
  const Cell growth(work_.flow, *growth_);
  const Term applies = is_attempt && verdict.is_accepted && (work_.truth(has_conditions) || !is_fixed);
  work_.flow.branch(rarely(applies && (is_in_doubt || *growth_ < work_.never())), [&] {
    work_.flow.branch(is_in_doubt, [&] { is_refused.set(is_too_long(equations, step, start, end)); });
    // Halving finds a feature, and a run of refusals gets to one at the step's very start sooner.
    const Term shrinking = greater(lesser(*growth_ * 0.8, 0.5), 0.1);
    const Term growing =
        select(*growth_ < 1, end.t.like(1), select(*growth_ < 8, *growth_ * 2, work_.never()));
    growth.set(select(*is_refused, shrinking, growing));
    const Term length = work_.held(abs(end.t - start.t));
    const Term longest = greater(length * *growth, work_.held(work_.smallest_step(start.t)));
    next_size.set(select(is_fixed, longest, lesser(longest, verdict.next_size)));
    failure.set_if(*is_refused && length <= work_.smallest_step(start.t) * 1.5,
                   work_.code(Status::step_too_small));
  });
  next_growth_ = *growth;
  return {verdict.is_accepted && !*is_refused, *failure, *next_size, verdict.error_to_remember};
}

void Guard::record_if(Term counts) const {
  if (next_growth_) growth_.set_if(counts, *next_growth_);
}

}  // namespace kernelc::solve
