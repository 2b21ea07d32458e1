#pragma once

#include "compiler/solve/control/tolerances.hpp"

namespace kernelc::solve {

/// Keeps the algebraic elements of the state in line with the constraints, where no step does: at `t0`, and
/// whenever an action or a switch has changed them. The sample fails if no such values are found. For a model
/// without constraints, this lowers nothing.
class Consistency {
 public:
  /// `y0`, with its algebraic elements as a guess.
  [[nodiscard]] static Tensor at_start(Workspace& work, const Tensor& y0);

  Consistency(Workspace& work, const Place& state);

  /// Needs: the equations set as they were in the step.
  void begin_instant(Term t);
  /// A step leaves the constraints a little off. Mending that might take a sample back over the root that it
  /// has just passed, so the state changes only if they are further off than they were.
  void restore(Term t);

 private:
  Workspace& work_;
  const Place& state_;
  std::optional<Place> residuals_;
};

/// A step ends within the tolerances of the constraints. Beside a sharp corner that can be too far for any
/// next step, so a run of rejections moves the sample back onto them. Without constraints, this lowers
/// nothing.
class Projection {
 public:
  Projection(Workspace& work, Tolerances& tolerances);

  void count_if(Term counts, Term is_accepted) const;
  [[nodiscard]] Term is_due() const;
  /// Needs: the equations set as for a step.
  void run(Term t, const Place& state) const;

 private:
  Workspace& work_;
  Tolerances& tolerances_;
  std::optional<Cell> rejections_;  ///< in a row
};

}  // namespace kernelc::solve
