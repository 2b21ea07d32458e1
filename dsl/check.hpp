#pragma once

#include "dsl/diagnostics.hpp"
#include "dsl/loader.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

/// What `method = auto` stands for.
enum class AutoMethod {
  tested,    ///< the explicit method, with a test for stiffness
  stiff,     ///< the method for the samples that fail that test
  untested,  ///< the explicit method alone
};

/// Checks the user's files against the library and reports every error that it can tell apart.
/// The program is whole only if there was none. Needs a large stack (`run_on_large_stack`).
[[nodiscard]] Program check(const Files& library, const Files& files, const Sources& sources,
                            Diagnostics& diagnostics, AutoMethod auto_method);

}  // namespace kernelc::dsl
