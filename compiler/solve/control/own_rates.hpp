#pragma once

#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

using Selection = std::function<Term(Value position)>;

/// How fast some elements change by themselves, from their part of the Jacobian. Their sizes play no part.
struct OwnRates {
  /// Of decay, growth or oscillation: the spectral radius. Units that differ widely can only make it too
  /// large.
  Term fastest;
  /// Of growth or oscillation. It errs high, except that some seeds miss growth against a negative feedback.
  Term growth;
};

/// Where the growth is below `negligible`, the fastest rate is not worked out, and is given as 0.
[[nodiscard]] OwnRates own_rates(Workspace& work, Term t, const Tensor& y, const Selection& is_chosen,
                                 Term negligible, Term seed);

/// Another estimate of growth, by the matrix of a Rosenbrock step of that length. Fast decay does not inflate
/// it. It is tightened only until it is below `negligible`.
[[nodiscard]] Term damped_growth_rate(Workspace& work, Step& step, Term length, const Selection& is_chosen,
                                      Term negligible);

/// The largest h for which a step on y' = -y does not grow.
[[nodiscard]] double stability_limit(const dsl::Tableau& method);

/// The part of the time in which a solution changes that one step can take, with an error far within `rtol`.
[[nodiscard]] Term part_of_time_scale(const Ode& ode, Term rtol);

}  // namespace kernelc::solve
