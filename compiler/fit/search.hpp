#pragma once

#include "compiler/fit/convergence.hpp"
#include "compiler/fit/probes.hpp"

namespace kernelc::fit {

/// A Levenberg-Marquardt search for a local optimum, as the state that a loop carries from one trial to the
/// next.
class Search {
 public:
  struct Rules {
    Bounds bounds;
    Term tolerance;
    Term max_iterations;
    Numerics numerics;
  };

  /// Of the `unknowns`, those after the start's are held still.
  Search(Algebra& algebra, Rules rules, const Vector& start, std::int64_t unknowns);
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;

  /// Forgets all but the count of iterations.
  void restart(const Vector& start);
  /// Where the residuals are wanted next.
  [[nodiscard]] const Vector& trial() const { return trial_; }
  /// Takes the digest at the trial point, which means nothing unless the model `has_run` there.
  void advance(const Algebra::Formula& digest, Term has_run);

  [[nodiscard]] Term has_ended() const { return *has_ended_; }
  [[nodiscard]] Term has_converged() const { return *has_converged_; }
  /// Whether the trial point is far from the search's path, and only tests its end.
  [[nodiscard]] Term is_probing() const { return probes_.have_begun(); }
  [[nodiscard]] Term iterations() const { return *iterations_; }
  [[nodiscard]] const Estimate& estimate() const { return estimate_; }

 private:
  /// How a trial has turned out, beside what the linear problem promised.
  struct Verdict {
    Term is_fresh;  ///< there is no earlier cost to compare it with
    Term is_noisy;  ///< the promise was too small for the cost to show
    Term is_fair;
    Term is_good;
  };

  [[nodiscard]] Verdict take_if_better(const Estimate& tried, Term is_valid);
  void resize_region(const Verdict& verdict, Term offset);
  void test_for_end(const FreeProblem& problem);
  void choose_step(const FreeProblem& problem);
  [[nodiscard]] Term scale_of(Term index) const;
  [[nodiscard]] Term shake_of(Term index) const;
  void probe_or_end();
  [[nodiscard]] Term admissible(Term index, Term value) const;

  Algebra& algebra_;
  Rules rules_;
  std::int64_t size_;
  Vector start_;
  Vector trial_;
  Estimate estimate_;
  Convergence convergence_;
  Probes probes_;
  Vector largest_squares_;
  Cell iterations_;
  Cell last_iteration_;
  Cell radius_;
  Cell promise_;  ///< what the linear problem says that the trial gains
  Cell length_;
  Cell is_damped_;
  Cell shake_;  ///< 0 once a step has been taken
  Cell has_ended_;
  Cell has_converged_;
};

}  // namespace kernelc::fit
