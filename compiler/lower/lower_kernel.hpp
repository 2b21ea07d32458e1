#pragma once

#include "compiler/options.hpp"
#include "compiler/sample_program.hpp"
#include "dsl/diagnostics.hpp"
#include "dsl/program.hpp"

namespace kernelc::lower {

/// A turn of the kernel's first top-level `while` is a step; without one, the whole kernel is the start.
[[nodiscard]] SampleProgram lower_kernel(const dsl::Kernel& kernel, const CompileOptions& options,
                                         dsl::Diagnostics& diagnostics);

}  // namespace kernelc::lower
