#pragma once

#include "compiler/fit/estimate.hpp"

namespace kernelc::fit {

/// Trials far from the end of a search, along the directions that it could not see there.
class Probes {
 public:
  Probes(Algebra& algebra, const Vector& start, const Estimate& end, Bounds bounds);

  void reset();
  /// Needs: `problem` is that of the end.
  void begin_if(Term condition, const FreeProblem& problem);
  [[nodiscard]] Term have_begun() const { return *next_ >= 0; }

  /// Moves on to the next probe, and gives its point. That means nothing if they `are_over`.
  [[nodiscard]] Vector choose();
  /// A probe at which the model has failed shows nothing.
  void take(const Estimate& tried, Term is_valid);
  /// Whether one has shown that the end is no optimum, or lies on a plateau.
  [[nodiscard]] Term have_refuted() const { return *have_refuted_; }
  [[nodiscard]] Term are_over() const { return *have_refuted_ || *next_ > last(); }

 private:
  /// Each unknown has this many probes of its own. The last probe moves them all.
  static constexpr std::int64_t of_each = 4;

  [[nodiscard]] Term last() const { return algebra_.integer(of_each * end_.point.size()); }
  [[nodiscard]] Term is_probed(Term index) const;
  [[nodiscard]] Term far_value(Term index) const;

  Algebra& algebra_;
  const Vector& start_;
  const Estimate& end_;
  Bounds bounds_;
  Cell next_;
  Cell has_confounded_;
  Cell have_refuted_;
};

}  // namespace kernelc::fit
