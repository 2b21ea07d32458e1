#pragma once

#include "compiler/gradient/targets.hpp"

namespace kernelc::gradient {

/// The program with each result that has a cotangent as an `objective`, and each element of an array that it
/// is by as a `wrt`. Of the other results it keeps those that the runtime counts, and adds `is_undefined`.
/// Each table among the targets gets a second task, whose objective is the table's elements.
/// A model that `is_reversed` gets its probes.
[[nodiscard]] SampleProgram mark_objective(const SampleProgram& model, const Targets& targets,
                                           bool is_reversed);

}  // namespace kernelc::gradient
