#pragma once

#include "compiler/fit/estimate.hpp"

namespace kernelc::fit {

/// The step that gains most in the linear problem, among those whose scaled length is at most about `radius`
/// (Moré, Lecture Notes in Mathematics 630, 1978). Unknowns that it would take past their bounds stop there,
/// and the others make up for that.
class TrustStep {
 public:
  TrustStep(Algebra& algebra, const Triangle& problem, const Vector& point, const Bounds& bounds,
            const Vector& scales, Term radius);

  [[nodiscard]] const Vector& target() const { return target_; }
  /// Whether the radius has shortened it.
  [[nodiscard]] Term is_damped() const { return *damping_ > 0; }

 private:
  void solve();
  [[nodiscard]] Term length() const;
  void raise_damping(const Triangle& problem, Term radius);
  void stop_at_bounds(const Vector& point, const Bounds& bounds);

  Algebra& algebra_;
  const Vector& scales_;
  Triangle damped_;
  Vector step_;
  Vector target_;
  Cell damping_;
};

}  // namespace kernelc::fit
