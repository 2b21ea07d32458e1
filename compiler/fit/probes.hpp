#pragma once

#include "compiler/fit/estimate.hpp"

namespace kernelc::fit {

/// Trials far from the end of a search, along the directions that it could not see there.
class Probes {
 public:
  Probes(Algebra& algebra, const Estimate& end, Bounds bounds);

  void cancel() { next_.set(algebra_.integer(-1)); }
  /// Needs: `problem` is that of the end.
  void begin_if(Term condition, const FreeProblem& problem);
  [[nodiscard]] Term have_begun() const { return *next_ >= 0; }

  /// Moves on to the next probe, and gives its point. That means nothing if they `are_over`.
  [[nodiscard]] Vector choose();
  [[nodiscard]] Term are_over() const { return *next_ > last(); }
  /// Takes what the probe found, and gives whether that shows the end to be no optimum.
  [[nodiscard]] Term refute(const Estimate& tried);

 private:
  /// Unknown i is made larger by probe 2i, and smaller by the one after. The last probe moves them all.
  [[nodiscard]] Term last() const { return algebra_.integer(2 * end_.point.size()); }
  [[nodiscard]] Term is_probed(Term index) const;

  Algebra& algebra_;
  const Estimate& end_;
  Bounds bounds_;
  Cell next_;
  Cell has_confounded_;
};

}  // namespace kernelc::fit
