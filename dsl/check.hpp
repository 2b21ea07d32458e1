#pragma once

#include "dsl/diagnostics.hpp"
#include "dsl/loader.hpp"
#include "dsl/program.hpp"

namespace kernelc::dsl {

/// Checks the user's files against the library and reports every error that it can tell apart.
/// The program is whole only if there was none. Recurses as deep as `limits::expression_depth`.
[[nodiscard]] Program check(const Files& library, const Files& files, const Sources& sources,
                            Diagnostics& diagnostics);

}  // namespace kernelc::dsl
