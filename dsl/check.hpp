#pragma once

#include "dsl/diagnostics.hpp"
#include "dsl/loader.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

/// Checks the user's files against the library and reports every error that it can tell apart.
/// The program is whole only if there was none. Needs a large stack (`run_on_large_stack`).
[[nodiscard]] Program check(const Files& library, const Files& files, const Sources& sources,
                            Diagnostics& diagnostics);

}  // namespace kernelc::dsl
