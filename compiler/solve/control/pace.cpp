#include "compiler/solve/control/pace.hpp"

#include "compiler/solve/bounds/perturbation.hpp"

namespace kernelc::solve {

// The power method. Each element's growth is taken on its own, so that none hides behind one in smaller
// units.
Term fastest_rate(Workspace& work, Term t, const Tensor& y, const std::function<Term(Value)>& is_chosen) {
  constexpr std::int64_t to_settle = 2;
  constexpr std::int64_t to_measure = 4;
  const auto fourth_root = [](Term x) { return sqrt(sqrt(x)); };
  const lower::Flow::Frame frame(work.flow);
  const Place vector =
      work.carry_elements([&](Value i) -> Value { return select(is_chosen(i), work.scattered(i), 0); });
  const Place settled = work.carry_elements([&](Value) -> Value { return t.like(0); });
  const Cell shared_growth(work.flow, t.like(1));
  work.flow.repeat(work.build.integer(0), work.build.integer(to_settle + to_measure), false, [&](Value turn) {
    const Tensor image = jacobian_times(work, t, y, work.tensors.contents(vector));
    const Term is_measured = work.term(turn) >= to_settle;
    const auto image_at = [&](Value i) {
      const Term value = work.held(work.element(image, i));
      return select(is_chosen(i) && is_finite(value), value, 0);
    };
    const Term length = work.largest_element([&](Value i) { return abs(image_at(i)); });
    const Term inverse = select(length > 0, t.like(1) / length, 0);
    work.for_each_element([&](Value i) {
      const Term value = image_at(i) * inverse;
      work.tensors.write(vector, i, value);
      work.tensors.write(settled, i, select(is_measured, work.element(settled, i), value));
    });
    shared_growth.set_if(is_measured, *shared_growth * fourth_root(length));
  });
  return *shared_growth * fourth_root(work.largest_element([&](Value i) {
    const Term own = abs(work.element(vector, i) / work.element(settled, i));
    return select(is_finite(own), own, 0);
  }));
}

Term part_of_time_scale(const Ode& ode, Term rtol) {
  return (greater(rtol, rtol.epsilon()) * 0.01)
      .with(Op::rough_pow, rtol.like(1.0 / (ode.method().estimate_order() + 1)));
}

}  // namespace kernelc::solve
