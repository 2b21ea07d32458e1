#include "compiler/solve/control/stiffness.hpp"

#include <cmath>
#include <numeric>

namespace kernelc::solve {
namespace {

/// The largest h for which a step on y' = -y does not grow.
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

}  // namespace

// The power method on differences of f finds the Jacobian's largest eigenvalue. Its first iteration only
// takes f(t, y).
Term looks_stiff(Workspace& work, Term t, const Tensor& y, Term size) {
  constexpr std::int64_t iterations = 12;
  constexpr std::int64_t unsettled_iterations = 4;
  lower::Tensors& tensors = work.tensors;
  const auto at = [&](const Tensor& vector, Value i) { return work.term(tensors.read(vector, i)); };
  const auto length = [&](const Tensor& vector) {
    return work.term(tensors.fold(
        vector.size(), [&](Value i) -> Value { return abs(at(vector, i)); },
        [&](Value a, Value b) -> Value { return work.term(a) + work.term(b); }));
  };
  const Term reach = length(y) * std::sqrt(t.epsilon()) + t.epsilon() * t.epsilon();
  const Place base = work.carry(y);
  const Place nudge = work.carry(y);
  const Cell growth(work.flow, t.like(1));
  const Term per_rate = size / (0.5 * stability_limit(work.ode.method()));
  work.flow.repeat(work.build.integer(0), work.build.integer(iterations), false, [&](Value index) {
    const Term is_first = work.term(index).is(0);
    const Tensor direction = tensors.contents(nudge);
    const Term scale = select(is_first, t.like(0), reach / length(direction));
    const Tensor point = tensors.generate(
        y.type, y.shape, [&](Value i) -> Value { return fma(at(direction, i), scale, at(y, i)); });
    const Tensor slope = work.ode.read(t, point).slope;
    const Tensor before = tensors.contents(base);
    tensors.assign(nudge, [&](Value i) -> Value {
      // Any start will do that is unlikely to miss the fastest mode.
      const Term count = work.term(i).to(t.type()) * 0.618 + 0.3;
      return select(is_first, count - count.with(Op::floor) - 0.5, fma(at(before, i), -1, at(slope, i)));
    });
    tensors.assign(
        base, [&](Value i) -> Value { return select(is_first, fma(at(slope, i), 1, 0), at(before, i)); });
    growth.set_if(work.term(index) >= unsettled_iterations,
                  *growth * (length(tensors.contents(nudge)) / reach * per_rate));
  });
  return *growth > 1;
}

}  // namespace kernelc::solve
