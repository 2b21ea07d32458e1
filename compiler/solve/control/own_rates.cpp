#include "compiler/solve/control/own_rates.hpp"

#include <cmath>
#include <numeric>

#include "compiler/solve/bounds/perturbation.hpp"

namespace kernelc::solve {
namespace {

// A mode that has grown has given the solution its signs.
Place signs_of(Workspace& work, const Tensor& y, const Selection& is_chosen) {
  return work.carry_elements([&](Value i) -> Value {
    return select(is_chosen(i), select(work.element(y, i) < 0, work.t0.like(-1), 1), 0);
  });
}

}  // namespace

// A product with a vector of signs gives each row's diagonal, plus or minus its couplings, which is never
// positive for a uniform chain. The signs of `y` show growth that the couplings support (Collatz and
// Wielandt), and signs at random what they oppose. The rest is the power method. There each element's growth
// is taken on its own, so that none hides behind one in smaller units.
OwnRates own_rates(Workspace& work, Term t, const Tensor& y, const Selection& is_chosen, Term negligible,
                   Term seed) {
  constexpr std::int64_t with_signs = 2;
  constexpr std::int64_t first_measured = with_signs + 2;
  constexpr std::int64_t turns = first_measured + 4;
  const auto fourth_root = [](Term x) { return sqrt(sqrt(x)); };
  const lower::Flow::Frame frame(work.flow);
  const Place vector = signs_of(work, y, is_chosen);
  const Place settled = work.carry_elements([&](Value) -> Value { return t.like(0); });
  const Cell growth(work.flow, t.like(0));
  const Cell shared_factor(work.flow, t.like(1));
  const Cell goes_on(work.flow, work.truth(true));
  const auto multiply = [&](Value turn) {
    const Tensor image = jacobian_times(work, t, y, work.tensors.contents(vector));
    const auto image_at = [&](Value i) {
      const Term value = work.held(work.element(image, i));
      return select(is_chosen(i) && is_finite(value), value, 0);
    };
    const Term is_first = work.term(turn).is(0);
    const Term has_signs = work.term(turn) < with_signs;
    const Term is_measured = work.term(turn) >= first_measured;
    const Term length = work.largest_element([&](Value i) {
      return select(has_signs, work.progress(image_at(i) * work.element(vector, i)), abs(image_at(i)));
    });
    growth.set_if(has_signs, greater(length, *growth));
    shared_factor.set_if(is_measured, *shared_factor * fourth_root(length));
    goes_on.set(is_first || *growth >= negligible);
    const Term inverse = select(length > 0, t.like(1) / length, 0);
    const Term shift = select(is_first, seed, 0).to(t.type());
    work.for_each_element([&](Value i) {
      const Term drawn = work.scattered(i, shift);
      const Term fresh = select(is_first, select(drawn < 0, t.like(-1), 1), drawn);
      const Term value = select(has_signs && is_chosen(i), fresh, image_at(i) * inverse);
      work.tensors.write(vector, i, value);
      work.tensors.write(settled, i, select(is_measured, work.element(settled, i), value));
    });
  };
  work.flow.repeat(work.build.integer(0), work.build.integer(turns), false, multiply, goes_on.slot());
  const Term radius = *shared_factor * fourth_root(work.largest_element([&](Value i) {
    const Term own = abs(work.element(vector, i) / work.element(settled, i));
    return select(is_finite(own), own, 0);
  }));
  return {select(*goes_on, radius, 0), select(*goes_on, lesser(*growth, radius), *growth)};
}

// The same estimate, for vectors in which the fast elements have settled. If (I - gamma h J) w = v, then J w
// is (w - v) / (gamma h).
Term damped_growth_rate(Workspace& work, Step& step, Term length, const Selection& is_chosen,
                        Term negligible) {
  constexpr std::int64_t most_turns = 12;
  const Term gamma_h = length * work.real(work.ode.method().rosenbrock->gamma);
  const lower::Flow::Frame frame(work.flow);
  const Place vector = signs_of(work, work.isolated(step.solution), is_chosen);
  const Cell least(work.flow, work.never());
  const Cell goes_on(work.flow, work.truth(true));
  const auto solve = [&](Value) {
    const Tensor solved = step.effect_of(work.tensors.generate(
        length.type(), vector.shape, [&](Value i) -> Value { return work.element(vector, i); }));
    const Cell largest(work.flow, length.like(0));
    work.for_each_element([&](Value i) {
      const Term after = select(is_chosen(i), work.held(work.element(solved, i)), 0);
      const Term gain = (after - work.element(vector, i)) / after;
      largest.set_if(gain > *largest, gain);
      work.tensors.write(vector, i, after);
    });
    least.set(lesser(*largest / gamma_h, *least));
    goes_on.set(*least > negligible);
  };
  work.flow.repeat(work.build.integer(0), work.build.integer(most_turns), false, solve, goes_on.slot());
  return *least;
}

double stability_limit(const dsl::Tableau& method) {
  constexpr double spacing = 0.1;
  std::vector<std::vector<double>> rows;
  for (const dsl::Coefficients* row = method.a.data(); rows.size() <= method.a.size(); ++row) {
    rows.emplace_back();
    for (const dsl::Number& weight : rows.size() > method.a.size() ? method.solution.b : *row)
      rows.back().push_back(weight.to_f64());
  }
  for (int point = 1;; ++point) {
    std::vector<double> stages;
    for (const std::vector<double>& row : rows)
      stages.push_back(1 - point * spacing * std::inner_product(row.begin(), row.end(), stages.begin(), 0.0));
    if (!(std::abs(stages.back()) <= 1)) return point * spacing;
  }
}

Term part_of_time_scale(const Ode& ode, Term rtol) {
  return (greater(rtol, rtol.epsilon()) * 0.01)
      .with(Op::rough_pow, rtol.like(1.0 / (ode.method().estimate_order() + 1)));
}

}  // namespace kernelc::solve
