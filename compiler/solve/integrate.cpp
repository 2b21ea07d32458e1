#include "compiler/solve/integrate.hpp"

namespace kernelc::solve {

Outcome integrate(Workspace& work, StepControl& control, const Tensor& y0) {
  lower::Tensors& tensors = work.tensors;
  const Place state = work.carry(y0);
  std::optional<Place> slope;
  if (work.ode.method().first_same_as_last) slope = work.carry(control.first_slope);

  const auto keep_if = [&](Term taken, const Place& place, const Tensor& update) {
    const Tensor old = tensors.contents(place);
    tensors.assign(place, [&](Value i) -> Value {
      const Term updated = work.term(tensors.read(update, i));
      return select(taken, updated, work.term(tensors.read(old, i)));
    });
  };
  const auto goes_on = [&] {
    return (*work.failure).is(0) && !(*control.t).is(work.t1) && control.has_budget();
  };
  const Cell go(work.flow, goes_on());
  work.flow.steps(go.slot(), [&] {
    const Term t_next = control.next_time();
    work.flow.take_fault();
    work.failure.set(work.code(Status::ok));

    const Tensor y = tensors.freeze(state);
    const Step step =
        control.step_to(t_next, y, slope ? tensors.freeze(*slope) : work.ode.derivative(*control.t, y));
    const Term taken = control.judge(step, y, t_next, work.truth(false));
    keep_if(taken, state, step.solution);
    if (slope) keep_if(taken, *slope, *step.last_slope);
    control.t.set_if(taken, t_next);
    control.accepted.set(*control.accepted + select(taken, (*control.accepted).like(1), 0));
    control.pass_grid_point(true);
    go.set(goes_on());
  });
  if (work.lowering.directions.empty()) return {tensors.freeze(state), work.truth(false), {}};

  // An empty span takes no step, but its end still moves with the inputs.
  const Term lag = select(work.t0.is(work.t1), work.drift(work.t1) - work.drift(work.t0), 0);
  control.t.set(*control.t + lag);
  return {work.drifted(tensors.freeze(state), control.first_slope, lag), work.truth(false), {}};
}

}  // namespace kernelc::solve
