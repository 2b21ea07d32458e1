#pragma once

#include "compiler/pipeline.hpp"
#include "compiler/sample_program.hpp"
#include "dsl/program.hpp"

namespace kernelc::fit {

/// A program whose every step is one trial of the unit's fit, and whose finish runs the model at the optimum.
/// Needs: `model` is the unit as lowered, with its derivatives yet to be resolved.
[[nodiscard]] SampleProgram fit_program(const SampleProgram& model, const dsl::Unit& unit,
                                        const PassObserver& observe);

}  // namespace kernelc::fit
