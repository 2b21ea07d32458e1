#pragma once

#include "compiler/solve/bounds/enclosure.hpp"
#include "compiler/solve/control/step_control.hpp"

namespace kernelc::solve {

/// Keeps a step from passing over what its stages did not see: a pulse, a pole, or the roots of a condition.
/// It refuses an attempt that error control has passed, unless each feature of the equations is resolved or
/// provably too small to matter. For equations with no features, this lowers nothing.
class Guard {
 public:
  Guard(Workspace& work, StepControl& control);

  /// Has error control judge an attempt, and may overrule it. The arguments are those of
  /// `StepControl::judge`.
  [[nodiscard]] StepControl::Verdict judge(Step& step, const Tensor& y, Term t_next, Term is_cut,
                                           Term is_attempt, const SlopeField& watched);
  void record_if(Term counts) const;

 private:
  [[nodiscard]] Term may_change_branch(const Tensor& y, Term t_next, const Tensor& y_next);
  [[nodiscard]] Term is_too_long(const Enclosure& equations, Step& step, const Point& start,
                                 const Point& end);
  [[nodiscard]] StepControl::Verdict review(const StepControl::Verdict& verdict, const Enclosure& equations,
                                            Step& step, const Point& start, const Point& end,
                                            Term is_attempt);
  [[nodiscard]] std::pair<Point, Point> ends_of(Step& step, const Tensor& y, Term t_next);

  Workspace& work_;
  StepControl& control_;
  /// The most that the next step may be of the last. It is infinite except just after a refusal, so that the
  /// steps close in on a feature by bisection.
  Cell growth_;
  std::optional<Term> next_growth_;
};

}  // namespace kernelc::solve
