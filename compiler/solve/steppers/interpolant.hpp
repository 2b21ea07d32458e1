#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

class Bridge;

/// The solution along one step, as a polynomial that stands on its own: no tableau is needed to read it. With
/// theta the fraction of the step and `c` the coefficients,
///   y(t) = y0 + (t - t0) (c[0] + (1 - theta) (c[1] + theta (c[2] + (1 - theta) (c[3] + ...)))).
/// The factors keep the large, cancelling weights of high orders from showing in the rounding.
struct Interpolant {
  /// Exactly `y0` and `y1` at the ends.
  [[nodiscard]] Tensor state(Term t) const;
  /// `t` may lie within rounding beyond `t1`. The slope is there only if derivatives need it.
  [[nodiscard]] Point near(Term t) const;
  /// At a time that moves with the inputs by `lag`, which is 0, along the solution's own slope.
  [[nodiscard]] Tensor state(Term t, Term lag) const;
  /// Of the polynomial. It is cheap, and good enough to guide a search.
  [[nodiscard]] Tensor derivative(Term t) const;
  /// The solution's, as accurately as it is known, given that `y` is the state at `t`.
  [[nodiscard]] Tensor slope(Term t, const Tensor& y) const;
  [[nodiscard]] Point at(Term t) const;
  /// The same path, whose `slope` is the polynomial's.
  [[nodiscard]] Interpolant bare() const;
  /// The time of a point of the step, given as progress. Only the end's has derivatives.
  [[nodiscard]] Term time_at(Term progress) const;

  Workspace& work;
  Term t0;
  Term t1;
  Tensor y0;
  Tensor y1;
  std::vector<Tensor> coefficients;
  /// Takes the place of the equations in `slope`, where they would magnify a stiff state's error.
  std::function<Tensor(const Interpolant& path, Term t, const Tensor& y)> stiff_slope;
  /// Where the step's own error control does not vouch for the polynomial. NaN if it could not be built.
  std::optional<Tensor> error;
  /// Under noise, what gives the solution in place of the polynomial, which is then only a straight line.
  std::shared_ptr<Bridge> bridge;
};

}  // namespace kernelc::solve
