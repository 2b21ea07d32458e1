#pragma once

#include "compiler/options.hpp"
#include "compiler/sample_program.hpp"
#include "dsl/diagnostics.hpp"
#include "dsl/program.hpp"

namespace kernelc::solve {

/// Reads the inputs, integrates, and writes the results. Reports what would fail every sample, such as an
/// index that is out of range once its loop is unrolled.
[[nodiscard]] SampleProgram lower_model(const dsl::Model& model, const CompileOptions& options,
                                        dsl::Diagnostics& diagnostics);

}  // namespace kernelc::solve
