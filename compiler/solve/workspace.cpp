#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

Workspace::Workspace(Ode& equations, lower::Lowering& shared, lower::Flow& solver_flow,
                     const Keys& solve_keys)
    : ode(equations),
      lowering(shared),
      build(shared.build),
      flow(solver_flow),
      tensors(flow, shared.spills),
      keys(solve_keys),
      t0(build, keys.t0),
      t1(build, keys.t1),
      direction(select(t0 <= t1, t0.like(1), -1)),
      failure(flow, flow.take_status()) {}

Term Workspace::drift(Term value) const {
  if (lowering.directions.empty()) return value.like(0);
  return select(is_finite(value), value - held(value), 0);
}

Term Workspace::slack(Term time) const {
  const double tiniest =
      time.type() == ir::Type::f32 ? std::numeric_limits<float>::min() : std::numeric_limits<double>::min();
  return abs(time) * (4 * time.epsilon()) + tiniest;
}

Term Workspace::has_reached(Term time, Term goal) const {
  return goal <= progress(time) + slack(time) || (time.is(t1) && goal < never());
}

void Workspace::fail_on(Value fault) {
  const Term status = term(fault).with(Op::bit_and, build.integer(lower::FaultSites::status_mask));
  failure.set_if((*failure).is(0), status);
}

Term Workspace::poison(const Tensor& vector) {
  const lower::Flow::Frame frame(flow);
  const Cell total(flow, t0.like(0));
  tensors.for_each(vector.size(), [&](Value i) { total.set(fma(term(tensors.read(vector, i)), 0, *total)); });
  return *total;
}

Place Workspace::carry(const Tensor& initial) {
  Place place = tensors.allocate(initial.type, initial.shape);
  assign(place, initial);
  return place;
}

Tensor Workspace::drifted(const Tensor& y, const Tensor& slope, Term time) {
  return lowering.directions.empty() ? y : advanced(y, slope, time);
}

Tensor Workspace::advanced(const Tensor& y, const Tensor& slope, Term time) {
  return tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    const Term rate = held(term(tensors.read(slope, i)));
    return fma(select(is_finite(rate), rate, 0), time, term(tensors.read(y, i)));
  });
}

}  // namespace kernelc::solve
