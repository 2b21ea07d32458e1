#include "compiler/solve/runge_kutta.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kernelc::solve {

using ir::Term;

namespace {

/// The row vector `weights` times the tableau's matrix.
dsl::Coefficients through_tableau(const dsl::Coefficients& weights, const dsl::Tableau& method) {
  dsl::Coefficients product(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) product[j] = product[j] + weights[i] * method.a[i][j];
  }
  return product;
}

// What is left when rounded coefficients cancel is far below the rounding of any run.
bool is_negligible(const dsl::Number& weight) {
  return weight.value == 0 ||
         (weight.radius > 0 && std::abs(weight.to_f64()) < std::min(weight.radius, 1e-20));
}

/// `factor` times `sum`. With a weight taken out as the factor, its term needs no product: the factor joins
/// the step instead, once for all elements.
struct Factored {
  dsl::Number factor;
  Term sum;
};

// The largest, so that the sum stays about as small as its terms. But a sum starts from this term, and should
// not have to wait for the newest.
std::size_t choose_factor(const dsl::Coefficients& weights, std::span<const std::size_t> stages) {
  constexpr int largest_ratio = 64;
  const auto size = [&](std::size_t stage) { return mpq_class(abs(weights[stage].value)); };
  if (stages.size() == 1) return stages[0];
  const std::size_t older = std::ranges::max(stages.first(stages.size() - 1), {}, size);
  return size(stages.back()) > size(older) * largest_ratio ? stages.back() : older;
}

/// The stages are lowered on construction.
class RungeKuttaStep {
 public:
  RungeKuttaStep(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, Term t_next, Tensor y,
                 Tensor first_slope);

  [[nodiscard]] const Tensor& solution() const { return solution_; }
  [[nodiscard]] const Tensor& last_slope() const { return slopes_.back(); }
  Tensor error_against(const dsl::Weights& other);

 private:
  /// The sum of the slopes' elements at `position`, by weight. Nothing if every weight is 0.
  std::optional<Factored> weighted_slopes(const dsl::Coefficients& weights, Value position);
  /// The same, by the cheapest way.
  std::optional<Factored> mean_slope(const dsl::Coefficients& weights, const dsl::Coefficients& squared,
                                     Value position);
  Term step_times(const dsl::Number& factor) {
    return factor.value == 1 ? step_ : step_ * coefficient(factor);
  }
  Tensor advance(const dsl::Coefficients& weights);
  Term coefficient(const dsl::Number& number) {
    return {lowering_.build, lowering_.constant(dsl::Kind::real, number)};
  }

  Ode& ode_;
  lower::Lowering& lowering_;
  lower::Tensors tensors_;
  Term step_;
  Tensor y_;
  std::vector<Tensor> slopes_;
  Tensor solution_;
};

// The step is the difference of two representable times, so the state moves exactly as far as the clock.
RungeKuttaStep::RungeKuttaStep(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, Term t_next,
                               Tensor y, Tensor first_slope)
    : ode_(ode),
      lowering_(lowering),
      tensors_(flow, lowering.spills),
      step_(t_next - t),
      y_(std::move(y)),
      slopes_{std::move(first_slope)} {
  const dsl::Tableau& method = ode.method();
  lowering.build.label(step_, {"step"});
  for (std::size_t stage = 1; stage < method.a.size(); ++stage) {
    // t + step might round to just past the end of the span.
    const Term time = method.c[stage].value == 1 ? t_next : fma(step_, coefficient(method.c[stage]), t);
    solution_ = advance(method.a[stage]);
    slopes_.push_back(ode.derivative(time, solution_));
    tensors_.label(slopes_.back(), {"k" + std::to_string(stage + 1)});
  }
  if (!method.first_same_as_last) solution_ = advance(method.solution.b);
}

// The newest slope comes last, so that the rest of the sum need not wait for it.
std::optional<Factored> RungeKuttaStep::weighted_slopes(const dsl::Coefficients& weights, Value position) {
  std::vector<std::size_t> stages;
  for (std::size_t stage = 0; stage < weights.size(); ++stage) {
    if (!is_negligible(weights[stage])) stages.push_back(stage);
  }
  if (stages.empty()) return std::nullopt;
  const auto slope = [&](std::size_t stage) {
    return Term(lowering_.build, tensors_.read(slopes_[stage], position));
  };
  const std::size_t first = choose_factor(weights, stages);
  Term sum = slope(first);
  for (const std::size_t stage : stages) {
    if (stage != first) sum = fma(slope(stage), coefficient(weights[stage] / weights[first]), sum);
  }
  return Factored{weights[first], sum};
}

// Where r' = v, a stage's slope of r is v + step * (a . slopes of v). Putting that in gives the same method
// in Nystrom's form: the stages of v are never needed, and a stage of r need not wait for the one before it.
std::optional<Factored> RungeKuttaStep::mean_slope(const dsl::Coefficients& weights,
                                                   const dsl::Coefficients& squared, Value position) {
  ir::Builder& build = lowering_.build;
  const std::optional<std::size_t> velocity = y_.stored || std::ssize(ode_.structure()) != y_.size()
                                                  ? std::nullopt
                                                  : ode_.structure()[build.known(position)->bits].velocity;
  if (!velocity) return weighted_slopes(weights, position);
  const Value at = build.integer(static_cast<std::int64_t>(*velocity));
  const std::optional<Factored> gained = weighted_slopes(squared, at);
  const dsl::Number total = std::accumulate(weights.begin(), weights.end(), dsl::Number());
  if (is_negligible(total))
    return gained ? std::optional(Factored{gained->factor, step_ * gained->sum}) : std::nullopt;
  const Term coasting(build, tensors_.read(y_, at));
  return Factored{total, gained ? fma(step_times(gained->factor / total), gained->sum, coasting) : coasting};
}

Tensor RungeKuttaStep::advance(const dsl::Coefficients& weights) {
  const dsl::Coefficients squared = through_tableau(weights, ode_.method());
  return tensors_.generate(y_.type, y_.shape, [&](Value position) -> Value {
    const std::optional<Factored> slope = mean_slope(weights, squared, position);
    const Term start(lowering_.build, tensors_.read(y_, position));
    return slope ? fma(step_times(slope->factor), slope->sum, start) : start;
  });
}

Tensor RungeKuttaStep::error_against(const dsl::Weights& other) {
  dsl::Coefficients differences;
  for (std::size_t stage = 0; stage < other.b.size(); ++stage)
    differences.push_back(ode_.method().solution.b[stage] - other.b[stage]);
  const dsl::Coefficients squared = through_tableau(differences, ode_.method());
  return tensors_.generate(y_.type, y_.shape, [&](Value position) -> Value {
    const std::optional<Factored> slope = mean_slope(differences, squared, position);
    return slope ? step_times(slope->factor) * slope->sum : step_ * 0;
  });
}

}  // namespace

Step runge_kutta_step(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, Term t, Term t_next,
                      const Tensor& y, const Tensor& slope) {
  const dsl::Tableau& method = ode.method();
  const auto stages = std::make_shared<RungeKuttaStep>(ode, lowering, flow, t, t_next, y, slope);
  const auto errors = [stages, &method] {
    std::vector<Tensor> estimates = {stages->error_against(*method.embedded)};
    if (method.low) estimates.push_back(stages->error_against(*method.low));
    return estimates;
  };
  return {stages->solution(), method.first_same_as_last ? std::optional(stages->last_slope()) : std::nullopt,
          errors};
}

}  // namespace kernelc::solve
