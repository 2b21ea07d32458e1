#pragma once

#include <functional>

#include "compiler/lower/tensor.hpp"

namespace kernelc::solve {

/// One step of any method, as lowered.
struct Step {
  /// It is not finite if the step could not be taken.
  lower::Tensor solution;
  /// f at the solution, if the method is first-same-as-last.
  std::optional<lower::Tensor> last_slope;
  /// Lowers the estimate of the error, and after it the cruder one if the tableau has two.
  std::function<std::vector<lower::Tensor>()> errors;
};

}  // namespace kernelc::solve
