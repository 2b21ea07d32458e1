#include "compiler/fit/probes.hpp"

namespace kernelc::fit {

Probes::Probes(Algebra& algebra, const Vector& start, const Estimate& end, Bounds bounds)
    : algebra_(algebra),
      start_(start),
      end_(end),
      bounds_(std::move(bounds)),
      next_(algebra.cell(algebra.integer(-1))),
      has_confounded_(algebra.cell(algebra.truth(false))),
      have_refuted_(algebra.cell(algebra.truth(false))) {}

void Probes::reset() {
  next_.set(algebra_.integer(-1));
  have_refuted_.set(false);
}

void Probes::begin_if(Term condition, const FreeProblem& problem) {
  next_.set_if(condition && *problem.dependent > 0, 0);
  has_confounded_.set(problem.has_confounded());
}

Term Probes::is_probed(Term index) const {
  return index * of_each <= *next_ && *next_ < (index + 1) * of_each;
}

Term Probes::far_value(Term index) const {
  constexpr double reach = 1024;
  const Term kind = *next_ - index * of_each;
  const Term value = end_.point[index];
  const Term large = greater(abs(value), 1) * reach;
  return select(kind < 2, select(kind.is(0), large, -large),
                select(kind.is(2), value / reach, start_[index]));
}

// The last probe takes the step that the search would, if it trusted every column that is not quite
// dependent.
Vector Probes::choose() {
  const std::int64_t size = end_.point.size();
  const Cell chosen = algebra_.cell(select(*has_confounded_, greater(*next_, last()), last() + 1));
  algebra_.each_downwards(algebra_.integer(size), [&](Term index) {
    chosen.set_if(end_.squares[index].is(0) && *next_ < (index + 1) * of_each,
                  greater(*next_, index * of_each));
  });
  next_.set(*chosen);

  const FreeProblem trusting(algebra_, end_, bounds_, algebra_.real(0));
  const Vector point(algebra_, size, [&](Term row) { return -trusting.triangle.residual(row); });
  trusting.triangle.back_substitute(point, algebra_.integer(size));
  point.assign([&](Term index) {
    const Term value = end_.point[index];
    const Term far = far_value(index);
    return select((*next_).is(last()), value + point[index], select(is_probed(index), far, value));
  });
  return point;
}

// An unknown that changes no residual at the end, but does far away, is on a plateau.
void Probes::take(const Estimate& tried, Term is_valid) {
  const Term is_seen = algebra_.count(end_.point.size(), [&](Term index) {
    return is_probed(index) && tried.squares[index] > 0;
  }) > 0;
  const Term gain = *end_.cost - *tried.cost;
  const Term is_plateau = is_seen || abs(gain) > end_.cost_noise();
  // A tenth of a standard error.
  const Term least_gain = *end_.cost * 0.01 / *end_.observations;
  const Term is_lower = (*tried.observations).is(*end_.observations) &&
                        gain > least_gain + end_.cost_noise() + tried.cost_noise();
  have_refuted_.set(is_valid && select((*next_).is(last()), is_lower, is_plateau));
  next_.set(*next_ + 1);
}

}  // namespace kernelc::fit
