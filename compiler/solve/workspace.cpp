#include "compiler/solve/workspace.hpp"

#include <utility>

namespace kernelc::solve {
namespace {

// With more, loops are as fast, and compile sooner.
constexpr std::int64_t most_unrolled_elements = 3;

double tiniest(Term real) {
  return real.type() == ir::Type::f32 ? std::numeric_limits<float>::min()
                                      : std::numeric_limits<double>::min();
}

}  // namespace

Workspace::Workspace(Ode& equations, lower::Lowering& shared, lower::Flow& solver_flow,
                     const Keys& solve_keys)
    : ode(equations),
      lowering(shared),
      build(shared.build),
      flow(solver_flow),
      tensors(flow, shared.spills),
      keys(solve_keys),
      t0(build, keys.t0),
      is_endless(truth(equations.model().solve.may_be_endless) && abs(term(keys.t1)).is(never())),
      t1(select(is_endless, t0.like(t0.type() == ir::Type::f32 ? 1e30 : 1e60).with(Op::copysign, keys.t1),
                term(keys.t1))),
      direction(select(t0 <= t1, t0.like(1), -1)),
      failure(flow, flow.take_status()) {}

Term Workspace::slack(Term time) const { return fma(abs(time), 4 * time.epsilon(), tiniest(time)); }

Term Workspace::smallest_step(Term time) const { return fma(abs(time), 8 * time.epsilon(), tiniest(time)); }

Term Workspace::has_reached(Term time, Term goal) const {
  return goal <= progress(time) + slack(time) || (time.is(t1) && goal < never());
}

void Workspace::fail_on(Value fault, Term condition) {
  if (fault == build.integer(0)) return;
  const Term status = term(fault).with(Op::bit_and, build.integer(lower::FaultSites::status_mask));
  fail_if(condition, status);
}

void Workspace::fail_if_past_is_lost(Value fault) {
  if (!lowering.past) return;
  const Term status = term(fault).with(Op::bit_and, build.integer(lower::FaultSites::status_mask));
  fail_if(status.is(code(lower::Past::lost)), status);
}

Term Workspace::element(const Place& vector, Value position) {
  if (vector.stored || !build.known(position)) return element(tensors.contents(vector), position);
  return term(flow[vector.first_slot + build.known(position)->bits]);
}

void Workspace::for_each_element(const std::function<void(Value)>& action) {
  const std::optional<std::size_t> outer = std::exchange(lowering.spills.rare_depth, build.position().depth);
  flow.repeat(build.integer(0), build.integer(ode.size()), ode.size() <= most_unrolled_elements, action);
  lowering.spills.rare_depth = outer;
}

Term Workspace::any_element(const std::function<Term(Value)>& holds) {
  const Cell any(flow, truth(false));
  for_each_element([&](Value i) { any.set(*any || holds(i)); });
  return *any;
}

Term Workspace::largest_element(const std::function<Term(Value)>& size) {
  const Cell largest(flow, t0.like(0));
  for_each_element([&](Value i) { largest.set(greater(size(i), *largest)); });
  return *largest;
}

// Squaring keeps a chain or a stencil from cancelling neighbours exactly.
Term Workspace::scattered(Value position, Term seed) const {
  const auto fraction = [](Term x) { return x - x.with(Op::floor); };
  const Term even = fraction((term(position).to(t0.type()) + seed) * 0.618 + 0.3);
  return fraction(even * even * 97.3) - 0.5;
}

Place Workspace::carry_elements(const Elements& initial) {
  Place place = ode.size() <= most_unrolled_elements ? tensors.allocate(lowering.real, {ode.size()})
                                                     : tensors.allocate_buffer(lowering.real, {ode.size()});
  for_each_element([&](Value i) { tensors.write(place, i, initial(i)); });
  return place;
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

void Workspace::assign_if(Term condition, const Place& place, const Tensor& value) {
  const Tensor old = tensors.contents(place);
  tensors.assign(place, [&](Value i) -> Value {
    const Term updated = element(value, i);
    return select(condition, updated, element(old, i));
  });
}

// In a buffer, only sums by `fma` reach a state, and those need no barrier.
Tensor Workspace::isolated(const Tensor& vector) {
  Tensor copy = vector;
  for (Value& value : copy.elements) value = build(Op::isolate, value);
  return copy;
}

Tensor Workspace::times_mass(const Tensor& vector) {
  if (ode.constraints() == nullptr) return vector;
  return tensors.generate(vector.type, vector.shape, [&](Value i) -> Value {
    return select(!ode.is_algebraic(i), element(vector, i), 0);
  });
}

Tensor Workspace::advanced(const Tensor& y, const Tensor& slope, Term time) {
  return tensors.generate(y.type, y.shape, [&](Value i) -> Value {
    const Term rate = held(term(tensors.read(slope, i)));
    return fma(select(is_finite(rate), rate, 0), time, term(tensors.read(y, i)));
  });
}

}  // namespace kernelc::solve
