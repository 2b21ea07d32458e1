#pragma once

#include "compiler/pipeline.hpp"
#include "compiler/sample_program.hpp"
#include "module/gradient.hpp"
#include "module/mode.hpp"

namespace kernelc::gradient {

/// The program that reads the cotangents of a sample's results, and gives its shares of the
/// gradients. `model` is as lowered for that plan. The device changes no bit, but only how much is taped.
/// Throws `Error`, naming what has no gradient.
[[nodiscard]] SampleProgram gradient_program(SampleProgram model, const GradientPlan& plan, Device device,
                                             const PassObserver& observe);

}  // namespace kernelc::gradient
