#include "compiler/solve/control/slope_error.hpp"

#include "compiler/solve/bounds/perturbation.hpp"

namespace kernelc::solve {
namespace {

Term is_slope_read(const Workspace& work, Term position) {
  Term is_read = work.truth(false);
  double offset = 0;
  for (const dsl::State& state : work.ode.model().states) {
    const double end = offset + static_cast<double>(state.value->type.size());
    if (state.slope != nullptr) is_read = is_read || (position >= offset && position < end);
    offset = end;
  }
  return is_read;
}

}  // namespace

bool controls_slopes(const Ode& ode) {
  return ode.conditions_read_slopes() || (ode.peaks_read_slopes() && !ode.method().rosenbrock);
}

Term magnification_in_slopes(Workspace& work, Tolerances& tolerances, Step& step, Term t, const Tensor& y,
                             Term t_next) {
  // The leniency spares a state that is no faster than its own solution. An explicit method that is held back
  // by its stability gains accuracy at little cost, but a stiff one pays for each digit.
  const bool is_stiff = work.ode.method().rosenbrock.has_value();
  const double leniency = is_stiff ? 100 : 4;
  const double most = is_stiff ? 30 : 1000;
  const Term rtol = abs(work.term(work.keys.rtol));
  const double tightest = std::max(16 * rtol.epsilon(), is_stiff ? 1e-9 : 0);
  const Term limit = greater(lesser(rtol / tightest, most), 1);
  const Term length = work.held(abs(t_next - t));
  const Tensor estimate = step.errors()[0];
  const Tensor errors = work.tensors.generate(
      y.type, y.shape, [&](Value i) -> Value { return abs(work.observed(estimate, i)); });
  const Tensor effects = error_of_slope(work, t, y, errors);
  const Tensor rounding = rounding_error_of_slope(work, t, y);
  const Step::Slopes slopes = step.slopes_at_ends();

  const lower::Flow::Frame frame(work.flow);
  const Cell of_states(work.flow, t.like(0));
  const Cell of_slopes(work.flow, t.like(0));
  work.tensors.for_each(y.size(), [&](Value i) {
    const Term allowed = work.held(tolerances.allowed(y, step.solution, i)).with(Op::isolate);
    const Term error = work.element(errors, i);
    of_states.set(greater(error / allowed, *of_states));
    Term effect = work.observed(effects, i) - work.observed(rounding, i);
    if (is_stiff) effect = lesser(effect, error / length);
    const Term size = greater(abs(work.observed(slopes.first, i)), abs(work.observed(slopes.last, i)));
    // With the length as a factor, a short enough step always passes.
    const Term own =
        lesser(effect / (size * rtol * leniency), lesser(effect * length, error) * limit / allowed);
    of_slopes.set_if(is_slope_read(work, work.term(i)) && !tolerances.is_filling(i) && own > *of_slopes, own);
  });
  return greater(*of_slopes / *of_states, 1);
}

}  // namespace kernelc::solve
