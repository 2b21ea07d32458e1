#pragma once

#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// The equations multiply a stiff state's error by its stiffness, so they give a poor `x'`. The interpolant
/// of a stiff method gives a good one. This keeps the difference of the two at instants and at the end, where
/// there is no interpolant any more. It lowers nothing under an explicit method, or if no `x'` is read.
class SlopeCorrection {
 public:
  [[nodiscard]] static bool is_needed(const Ode& ode) {
    return ode.method().rosenbrock && ode.model().reads_slopes();
  }
  /// The point's slope less that of the equations, or 0 where either is not finite.
  [[nodiscard]] static Tensor at(Workspace& work, const Point& point);

  explicit SlopeCorrection(Workspace& work);

  /// Whether a step that ends at `t` must be measured, even if it holds no root.
  [[nodiscard]] Term is_due(Term t, Term is_instant) const;
  /// At the time in the step that the sample moves to.
  void measure(Step& step, const Interpolant& path, Term t);
  /// For `Ode::slope_correction`. It is 0 unless the last measure was at `t`.
  [[nodiscard]] std::optional<Correction> where_sample_stands(Term t) const;

 private:
  struct Measured {
    Cell t;
    Place shift;
    Place rest;
  };

  Workspace& work_;
  std::optional<Measured> last_;
};

}  // namespace kernelc::solve
