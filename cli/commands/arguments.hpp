#pragma once

#include "cli/commands/commands.hpp"

namespace kernelc::cli {

/// Opens no file. Throws `UsageError`, or `Error` for a bad KERNELC_ISA.
[[nodiscard]] Command parse_arguments(int argc, const char* const* argv);

}  // namespace kernelc::cli
