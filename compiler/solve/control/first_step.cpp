#include "compiler/solve/control/first_step.hpp"

#include "compiler/solve/control/own_rates.hpp"

namespace kernelc::solve {

using ir::Term;

Term estimate_first_step(Ode& ode, ir::Builder& build, lower::Tensors& tensors, const Keys& keys, Term t0,
                         const Tensor& atol, const Tensor& y, const Tensor& slope) {
  const Term t1(build, keys.t1);
  const Term span = abs(t1 - t0);
  // Where there is no end, one unit of time is as good a guess as any.
  const Term usual_time = ode.model().solve.may_be_endless ? select(is_finite(span), span, 1) : span;
  const Term fallback = lesser(span, 1) * 1e-6;
  const auto size_of = [&](const Tensor& vector) {
    return Term(build, ode.norm(vector, y, y, atol, keys.rtol));
  };
  const auto element = [&](const Tensor& vector, Value position) {
    return Term(build, tensors.read(vector, position));
  };

  // A step over which an Euler step changes the state by a hundredth.
  const Term state_size = size_of(y);
  const Term slope_size = size_of(slope);
  const Term proportional = state_size / slope_size * 0.01;
  const Term is_usable = state_size >= 1e-5 && slope_size >= 1e-5 && proportional > 0;
  const Term trial = lesser(select(is_usable, proportional, fallback), span * 0.5);

  const Term signed_trial = select(t0 <= t1, trial, -trial);
  const Tensor ahead = tensors.generate(
      y.type, y.shape, [&](Value i) -> Value { return fma(element(slope, i), signed_trial, element(y, i)); });
  const Tensor slope_ahead = ode.derivative(t0 + signed_trial, ahead);
  const Tensor change = tensors.generate(
      y.type, y.shape, [&](Value i) -> Value { return fma(element(slope, i), -1, element(slope_ahead, i)); });

  // A step whose leading error term, judged by the first two derivatives, is a hundredth of the tolerance.
  const Term rate = greater(size_of(change) / trial, slope_size);
  const Term by_error =
      (rate * 100).with(Op::rough_pow, rate.like(-1.0 / (ode.method().estimate_order() + 1)));
  Term estimate = lesser(trial * 100, by_error);

  // Where all that moves starts from 0, only the time in which a slope changes tells the model's pace, or
  // else the span. A needlessly short step would have those elements followed through decades of growth.
  if (ode.model().solve.scales_atol) {
    const auto pace = [&](Value i) -> Value {
      const Term own = abs(element(change, i) / element(slope, i)) / trial + span.like(1) / usual_time;
      return select(is_finite(own), own, 0);
    };
    const Term fastest(build, tensors.fold(y.size(), pace, [&](Value a, Value b) -> Value {
      return greater(Term(build, a), Term(build, b));
    }));
    const Term starts_from_zero = !Term(build, keys.has_atol) && slope_size.is(0) && fastest > 0;
    const Term by_pace = part_of_time_scale(ode, Term(build, keys.rtol)) / fastest;
    estimate = select(starts_from_zero, lesser(by_pace, by_error), estimate);
  }

  return select(estimate > 0, estimate, trial);
}

bool has_blind_spot(const dsl::Tableau& method) {
  if (method.rosenbrock || !method.embedded) return false;
  const auto is_estimate_positive = [&](double step) {
    std::vector<double> slopes;
    double estimate = 0;
    for (std::size_t i = 0; i < method.a.size(); ++i) {
      double stage = 1;
      for (std::size_t j = 0; j < i; ++j) stage += step * method.a[i][j].to_f64() * slopes[j];
      estimate +=
          (method.solution.b[i].to_f64() - method.embedded->b[i].to_f64()) * slopes.emplace_back(-stage);
    }
    return estimate > 0;
  };
  // Below the first of these steps, the estimate of a high order is lost in rounding.
  constexpr double stride = 0.25;
  for (int strides = 3; strides * stride < 100; ++strides) {
    if (is_estimate_positive(strides * stride) != is_estimate_positive(2 * stride)) return true;
  }
  return false;
}

}  // namespace kernelc::solve
