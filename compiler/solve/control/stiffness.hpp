#pragma once

#include "compiler/solve/control/step_control.hpp"

namespace kernelc::solve {

/// Whether the steps from `y` are held back by the explicit method's stability, more than by its error.
[[nodiscard]] Term looks_stiff(Workspace& work, StepControl& control, const Tensor& y);

/// Under `method = auto`, ends a sample that would do better with the stiff method, as `turned_stiff`. It has
/// no say in the steps of any other sample. For a named method, this lowers nothing.
class StiffnessTest {
 public:
  StiffnessTest(Workspace& work, StepControl& control);

  void count_attempt_if(Term counts) const;
  /// Seldom holds, and costs a step one comparison.
  [[nodiscard]] Term is_due() const;
  /// Needs: the equations set as for a step from `y`.
  void run(const Tensor& y, Term has_stopped);

 private:
  [[nodiscard]] bool is_needed() const { return work_.ode.model().solve.tests_stiffness; }
  [[nodiscard]] Term is_last_chance() const;

  Workspace& work_;
  StepControl& control_;
  Term rise_;        ///< of the bar, with each attempt
  Cell bar_;         ///< a step shorter than this makes the test due
  Cell is_suspect_;  ///< whether the last test found the steps held back
};

}  // namespace kernelc::solve
