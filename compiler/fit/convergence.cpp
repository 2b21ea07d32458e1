#include "compiler/fit/convergence.hpp"

namespace kernelc::fit {

Convergence::Convergence(Algebra& algebra, const Estimate& estimate, Term tolerance)
    : algebra_(algebra),
      estimate_(estimate),
      tolerance_(tolerance),
      offset_(algebra.cell(algebra.real(0))),
      offset_to_beat_(algebra.cell(algebra.real(0))),
      setbacks_(algebra.cell(algebra.real(0))),
      fewest_dependent_(algebra.cell(algebra.real(0))) {}

void Convergence::restart() {
  fewest_dependent_.set(algebra_.real(static_cast<double>(estimate_.point.size())));
}

void Convergence::follow(Term offset, Term is_fresh, Term is_setback) {
  const Term is_headway = is_fresh || offset < *offset_to_beat_;
  offset_to_beat_.set_if(is_headway, offset * 0.5);
  setbacks_.set_if(is_setback, *setbacks_ + 1);
  setbacks_.set_if(is_headway, 0);
  offset_.set(offset);
  const Term dependent = algebra_.count(estimate_.point.size(), [&](Term column) {
    return estimate_.is_dependent(estimate_.triangle, column, estimate_.least_independence());
  });
  fewest_dependent_.set(lesser(dependent, *fewest_dependent_));
}

// The offset is relative as in Bates and Watts (Technometrics 23, 1981): to the size of a standard error.
Convergence::Ending Convergence::judge(const FreeProblem& problem, Term has_stepped) const {
  constexpr double most_setbacks = 6;
  const Term length = sqrt(*estimate_.cost);
  const Term error = length / sqrt(*estimate_.observations);
  const Term is_close = *offset_ <= length * tolerance_ + estimate_.noise_up_to(error * 1e-4);
  const Term is_stuck = *setbacks_ >= most_setbacks;
  const Term is_fairly_close = *offset_ <= error * 1e-3 + estimate_.noise_up_to(error.like(infinity)) * 100;
  const Term is_level = (is_close && has_stepped) || (is_stuck && is_fairly_close);
  return {estimate_.is_exact() || is_level || is_stuck,
          estimate_.is_exact() || (is_level && !is_blind(problem))};
}

/// Whether the offset may be small only since the derivatives have lost sight of some direction.
Term Convergence::is_blind(const FreeProblem& problem) const {
  // Unknowns that run away end where the data no longer see them. But a bound may rightly switch some off.
  const Term is_free = (*problem.at_bounds).is(0);
  const Term has_faded =
      *problem.dependent - select(is_free, algebra_.real(0), *problem.unseen) > *fewest_dependent_;
  // A part of a joint fit need see nothing.
  const bool is_whole = estimate_.point.size() == estimate_.triangle.unknowns();
  const Term sees_none =
      algebra_.truth(is_whole) && (*problem.unseen).is(static_cast<double>(estimate_.point.size()));
  const Term has_underflowed = *problem.unseen > 0 && *estimate_.is_saturated;
  // Terms that are far larger than their sum hide their differences in rounding, as powers of a date do.
  const Term has_cancelled = problem.has_confounded() && *estimate_.terms > estimate_.outputs() * 1e6;
  return has_faded || sees_none || has_underflowed || has_cancelled;
}

}  // namespace kernelc::fit
