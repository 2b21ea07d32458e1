#include "compiler/solve/control/strictness.hpp"

#include "compiler/solve/bounds/perturbation.hpp"

namespace kernelc::solve {
namespace {

Term largest_in_tolerances(Workspace& work, Tolerances& tolerances, const Tensor& y0, const Tensor& y1,
                           const std::function<Term(Value)>& size) {
  return work.held(work.term(work.tensors.fold(
      y0.size(),
      [&](Value i) -> Value {
        const Term own = size(i);
        return select(own > 0, own / tolerances.allowed(y0, y1, i).with(Op::isolate), 0);
      },
      [&](Value a, Value b) -> Value { return greater(work.term(a), work.term(b)); })));
}

}  // namespace

Term rounding_in_step(Workspace& work, Tolerances& tolerances, Step& step, Term t, const Tensor& y,
                      Term t_next) {
  const Tensor rounding = step.effect_of(rounding_error_of_slope(work, t, y));
  return largest_in_tolerances(work, tolerances, y, y,
                               [&](Value i) { return abs(work.observed(rounding, i) * (t_next - t)); });
}

Term strictness_near_rest(Workspace& work, Tolerances& tolerances, Step& step, Term t, const Tensor& y,
                          Term t_next) {
  // With more, the steps themselves would damp an undamped oscillator within the default `max_steps`.
  constexpr double part_of_motion = 1e-5;
  const Term resolved = largest_in_tolerances(work, tolerances, y, step.solution, [&](Value i) {
    const Term before = work.observed(y, i);
    return fma(abs(work.observed(step.solution, i) - before), part_of_motion,
               abs(before) * (16 * t.epsilon()));
  });
  const Term least = greater(resolved, rounding_in_step(work, tolerances, step, t, y, t_next));
  return select(least > 0 && least < 1, least, 1);
}

}  // namespace kernelc::solve
