#include "compiler/solve/rosenbrock.hpp"

#include <algorithm>

#include "compiler/solve/sparse_lu.hpp"

namespace kernelc::solve {

using ir::Term;

namespace {

/// The tableau's stages u, each kept as v = u / gamma. Nothing is then divided by the step:
///   (I - h gamma J) v[i] = h f + gamma coupling[i] . v + drift[i] h^2 df/dt
class Stages {
 public:
  Stages(lower::Lowering& lowering, dsl::Number gamma) : lowering_(&lowering), gamma_(std::move(gamma)) {}

  void add(Values stage) { stages_.push_back(std::move(stage)); }

  /// `sums + weights . u`, with `Value::none` for 0. The newest stage comes last, so the rest need not wait
  /// for it, and rows that begin alike share their work.
  [[nodiscard]] Values combine(const dsl::Coefficients& weights, Values sums) const {
    ir::Builder& build = lowering_->build;
    for (std::size_t stage = 0; stage < weights.size(); ++stage) {
      if (weights[stage].value == 0) continue;
      const Value weight = lowering_->constant(dsl::Kind::real, weights[stage] * gamma_);
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] = sums[i] == Value::none ? build(Op::multiply, stages_[stage][i], weight)
                                         : build(Op::fma, stages_[stage][i], weight, sums[i]);
      }
    }
    return sums;
  }

  /// `start + weights . u`, rounded only once at the size of `start`.
  [[nodiscard]] Tensor advance(Tensor start, const dsl::Coefficients& weights) const {
    const Values changes = combine(weights, Values(start.elements.size(), Value::none));
    for (std::size_t i = 0; i < changes.size(); ++i) {
      if (changes[i] != Value::none)
        start.elements[i] = lowering_->build(Op::add, start.elements[i], changes[i]);
    }
    return start;
  }

 private:
  lower::Lowering* lowering_;
  dsl::Number gamma_;
  std::vector<Values> stages_;
};

/// How fast f changes as one element of the state moves, with time held still.
Values jacobian_column(Ode& ode, Term t, const Tensor& y, Term index) {
  Tensor unit{y.type, y.shape};
  for (std::int64_t i = 0; i < y.size(); ++i)
    unit.elements.push_back(select(index.is(static_cast<double>(i)), t.like(1), 0));
  return ode.rates(t, y, unit,
                   [&](Value, const Tensor& moving) { return ode.read(t, moving).slope.elements; });
}

}  // namespace

Step rosenbrock_step(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, Term t_next,
                     const Tensor& y, const Tensor& slope) {
  ir::Builder& build = lowering.build;
  const dsl::Tableau& method = ode.method();
  const dsl::Rosenbrock& rosenbrock = *method.rosenbrock;
  const auto coefficient = [&](const dsl::Number& number) {
    return Term(build, lowering.constant(dsl::Kind::real, number));
  };

  const Term step = t_next - t;
  build.label(step, {"step"});
  const Linearisation linear = ode.linearise(t, y);
  const auto column = [&](Term index) { return jacobian_column(ode, t, y, index); };
  SparseLu matrix(flow, ode.size(), linear.by_state, column, step * coefficient(rosenbrock.gamma));
  Stages stages(lowering, rosenbrock.gamma);
  for (std::size_t stage = 0; stage < method.a.size(); ++stage) {
    // t + step might round to just past the end of the span.
    const Term time = method.c[stage].value == 1 ? t_next : fma(step, coefficient(method.c[stage]), t);
    const bool is_at_start =
        std::ranges::all_of(method.a[stage], [](const dsl::Number& weight) { return weight.value == 0; });
    const Tensor f = is_at_start ? slope : ode.derivative(time, stages.advance(y, method.a[stage]));

    Values side(y.elements.size(), Value::none);
    for (std::size_t i = 0; rosenbrock.drift[stage].value != 0 && i < side.size(); ++i) {
      if (linear.by_time[i] == Value::none) continue;
      side[i] =
          step * finite_or_zero({build, linear.by_time[i]}) * step * coefficient(rosenbrock.drift[stage]);
    }
    side = stages.combine(rosenbrock.coupling[stage], std::move(side));
    for (std::size_t i = 0; i < side.size(); ++i) {
      side[i] = side[i] == Value::none ? build(Op::multiply, step, f.elements[i])
                                       : build(Op::fma, step, f.elements[i], side[i]);
    }
    stages.add(matrix.solve(side));
  }

  const auto errors = [&method, stages, type = y.type, shape = y.shape] {
    std::vector<Tensor> estimates;
    for (const std::optional<dsl::Weights>& other : {method.embedded, method.low}) {
      if (!other) continue;
      dsl::Coefficients differences;
      for (std::size_t stage = 0; stage < other->b.size(); ++stage)
        differences.push_back(method.solution.b[stage] - other->b[stage]);
      estimates.push_back(
          {type, shape, stages.combine(differences, Values(element_count(shape), Value::none))});
    }
    return estimates;
  };
  return {stages.advance(y, method.solution.b), std::nullopt, errors};
}

}  // namespace kernelc::solve
