#pragma once

#include "compiler/fit/estimate.hpp"

namespace kernelc::fit {

/// Follows the offset along a search, and judges where that may end. docs/fitting.md has the rules.
class Convergence {
 public:
  struct Ending {
    Term is_final;  ///< further steps would gain nothing
    Term is_optimum;
  };

  Convergence(Algebra& algebra, const Estimate& estimate, Term tolerance);

  void restart();
  /// Of the estimate before the last trial.
  [[nodiscard]] Term last_offset() const { return *offset_; }
  /// A setback is a trial that has not helped, though it was too near for the cost to tell.
  void follow(Term offset, Term is_fresh, Term is_setback);
  /// Until the search `has_stepped`, a small offset may be that of a saddle.
  [[nodiscard]] Ending judge(const FreeProblem& problem, Term has_stepped) const;

 private:
  [[nodiscard]] Term is_blind(const FreeProblem& problem) const;

  Algebra& algebra_;
  const Estimate& estimate_;
  Term tolerance_;
  Cell offset_;
  Cell offset_to_beat_;
  Cell setbacks_;
  Cell fewest_dependent_;
};

}  // namespace kernelc::fit
