#pragma once

#include "compiler/solve/control/filling_pace.hpp"

namespace kernelc::solve {

/// Error control for elements that are filling from empty, and so have no size to go by. While one grows like
/// a high power of time, no step is short enough for its relative error to be small; but it soon outgrows
/// that error.
///
/// - One that is **fed** from outside the filling elements is held to the size that it is about to have.
/// - One that lies behind those, as down a chain, is excused the error of its growth, in steps that keep to
///   the `FillingPace`. The elements that feed it are still controlled.
///
/// An element has filled once it grows no faster than error control can afford. Where the tolerances are not
/// scaled, this lowers nothing.
class Filling {
 public:
  Filling(Workspace& work, Tolerances& tolerances);

  /// At `t0` and at each instant, after which other elements may start to fill.
  void restart(Term t) { pace_.restart(t); }
  /// Settles the tolerances for an attempt. Gives the longest next step that would excuse the same elements,
  /// or that would retry a first one that was too long; or infinity. Needs: `Tolerances::are_scaled`.
  [[nodiscard]] Term review(Step& step, const Tensor& estimate, Term t, const Tensor& y, Term t_next);
  /// The cubic through a filling element's ends would dip far below 0, so it gets the chord's slope.
  [[nodiscard]] Step::Slopes straightened(const Step::Slopes& slopes, const Tensor& y0, const Tensor& y1,
                                          Term step);

 private:
  struct Attempt {
    Point start;
    Point end;
    Tensor error;
  };

  [[nodiscard]] bool is_implicit() const { return work_.ode.method().rosenbrock.has_value(); }
  [[nodiscard]] Term of(const Tensor& vector, Value position) { return work_.observed(vector, position); }
  [[nodiscard]] Term is_accurate(const Attempt& attempt, Value position);
  [[nodiscard]] Term is_under_way(const Attempt& attempt, Value position);
  [[nodiscard]] Term leaves_constraints(Step& step, const Attempt& attempt);
  [[nodiscard]] Term sort_elements(const Attempt& attempt);
  void measure_own_rates(Step& step, const Attempt& attempt);
  [[nodiscard]] Tensor feed(const Attempt& attempt, Term ahead);
  void foresee(const Attempt& attempt, Term is_credible);
  [[nodiscard]] Term error_of_growth(const Attempt& attempt, Value position);
  [[nodiscard]] Term excuse(const Attempt& attempt, Term has_strayed);

  Workspace& work_;
  Tolerances& tolerances_;
  FillingPace pace_;
};

}  // namespace kernelc::solve
