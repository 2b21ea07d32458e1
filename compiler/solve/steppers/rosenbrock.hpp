#pragma once

#include "compiler/solve/steppers/stepper.hpp"

namespace kernelc::solve {

/// Linearly implicit methods, for stiff models.
[[nodiscard]] std::unique_ptr<Stepper> make_rosenbrock(Workspace& work, bool reads_ends);

}  // namespace kernelc::solve
