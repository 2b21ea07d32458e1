#pragma once

#include "compiler/solve/control/step_control.hpp"
#include "compiler/solve/delays/history.hpp"

namespace kernelc::solve {

/// A step that is longer than a delay reads its own solution, of which it has only a forecast: the last
/// interpolant, carried on. This refuses the step unless its own interpolant would have given it the same
/// slopes. That is then the forecast for the next attempt, which mostly has the same length.
class Overlap {
 public:
  Overlap(Workspace& work, StepControl& control, History& history);

  [[nodiscard]] StepControl::Verdict review(const StepControl::Verdict& verdict, Step& step, Term t,
                                            const Point& end, Term is_attempt);
  /// Whether that changed the forecast, so that the same attempt might not get the same verdict again.
  [[nodiscard]] Term has_revised() const { return has_revised_; }

 private:
  /// Gives what the new forecast would change in the step, in units of the tolerance.
  [[nodiscard]] Term revise_forecast(Step& step, const Point& end, Term may_repeat);

  Workspace& work_;
  StepControl& control_;
  History& history_;
  Cell repeats_;
  Term has_revised_;
};

}  // namespace kernelc::solve
