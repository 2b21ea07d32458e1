#pragma once

#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// Explicit Runge-Kutta methods.
[[nodiscard]] std::unique_ptr<Stepper> make_runge_kutta(Workspace& work, bool reads_ends);

}  // namespace kernelc::solve
