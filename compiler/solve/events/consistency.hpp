#pragma once

#include "compiler/solve/workspace.hpp"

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

}  // namespace kernelc::solve
