#pragma once

#include "compiler/lower/interface.hpp"
#include "compiler/solve/control/step_control.hpp"
#include "compiler/solve/delays/history.hpp"

namespace kernelc::solve {

/// Where a sample got to.
struct Outcome {
  Tensor y;
  Term has_stopped;
  Term has_settled;
  /// Its peaks, and the saved values that later outputs read.
  std::unordered_map<const dsl::Variable*, Tensor> observed;
};

/// Lowers the `steps` loop, whose iterations each take one step.
[[nodiscard]] Outcome integrate(Workspace& work, StepControl& control, History& history,
                                lower::Interface& interface, const Tensor& y0);

}  // namespace kernelc::solve
