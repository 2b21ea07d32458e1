#pragma once

#include "compiler/lower/interface.hpp"
#include "compiler/solve/step_control.hpp"

namespace kernelc::solve {

/// Where a sample got to.
struct Outcome {
  Tensor y;
  Term has_stopped;
  /// Its peaks, and the saved values that later outputs read.
  std::unordered_map<const dsl::Variable*, Tensor> observed;
};

/// Lowers the `steps` loop of a model that has only smooth equations, with one attempt in each turn.
[[nodiscard]] Outcome integrate(Workspace& work, StepControl& control, const Tensor& y0);

/// Likewise for one with events, switches, saved values or peaks. Some turns are then side steps.
[[nodiscard]] Outcome integrate_with_events(Workspace& work, StepControl& control,
                                            lower::Interface& interface, const Tensor& y0);

}  // namespace kernelc::solve
