#pragma once

#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// Methods for equations with noise, on the grid that `control` keeps. The form of the noise decides which.
[[nodiscard]] std::unique_ptr<Stepper> make_stochastic(Workspace& work, const StepControl& control,
                                                       const Tensor& y0, bool has_events);

}  // namespace kernelc::solve
