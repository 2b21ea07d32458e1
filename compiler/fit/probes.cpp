#include "compiler/fit/probes.hpp"

namespace kernelc::fit {

Probes::Probes(Algebra& algebra, const Estimate& end, Bounds bounds)
    : algebra_(algebra),
      end_(end),
      bounds_(std::move(bounds)),
      next_(algebra.cell(algebra.integer(-1))),
      has_confounded_(algebra.cell(algebra.truth(false))) {}

void Probes::begin_if(Term condition, const FreeProblem& problem) {
  next_.set_if(condition && *problem.dependent > 0, 0);
  has_confounded_.set(problem.has_confounded());
}

Term Probes::is_probed(Term index) const {
  return (*next_).with(Op::shift_right, algebra_.integer(1)).is(index);
}

// The last probe takes the step that the search would, if it trusted every column that is not quite
// dependent.
Vector Probes::choose() {
  constexpr double reach = 1024;
  const std::int64_t size = end_.point.size();
  const Cell chosen = algebra_.cell(select(*has_confounded_, greater(*next_, last()), last() + 1));
  algebra_.each_downwards(algebra_.integer(size), [&](Term index) {
    chosen.set_if(end_.squares[index].is(0) && *next_ <= index * 2 + 1, greater(*next_, index * 2));
  });
  next_.set(*chosen);

  const FreeProblem trusting(algebra_, end_, bounds_, algebra_.real(0));
  const Vector point(algebra_, size, [&](Term row) { return -trusting.triangle.residual(row); });
  trusting.triangle.back_substitute(point, algebra_.integer(size));
  point.assign([&](Term index) {
    const Term value = end_.point[index];
    const Term far = select((*next_).is(index * 2), value * reach, value / reach);
    return select((*next_).is(last()), value + point[index], select(is_probed(index), far, value));
  });
  return point;
}

// An unknown that changes no residual at the end, but does far away, is on a plateau.
Term Probes::refute(const Estimate& tried) {
  const Term is_seen = algebra_.count(end_.point.size(), [&](Term index) {
    return is_probed(index) && tried.squares[index] > 0;
  }) > 0;
  const Term gain = *end_.cost - *tried.cost;
  const Term is_plateau = is_seen || abs(gain) > end_.cost_noise();
  const Term is_lower = (*tried.observations).is(*end_.observations) &&
                        gain > *end_.cost * 1e-4 + end_.cost_noise() + tried.cost_noise();
  const Term refutes = select((*next_).is(last()), is_lower, is_plateau);
  next_.set(*next_ + 1);
  return refutes;
}

}  // namespace kernelc::fit
