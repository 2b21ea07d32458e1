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

/// What tells a model's programs apart, as far as checking goes.
struct Solving {
  AutoMethod auto_method = AutoMethod::tested;
  bool may_be_endless = false;  ///< `t1` may be infinite, though the source does not say so
};

/// Checks the user's files against the library and reports every error that it can tell apart.
/// The program is whole only if there was none. Needs a large stack (`run_on_large_stack`).
[[nodiscard]] Program check(const Files& library, const Files& files, const Sources& sources,
                            Diagnostics& diagnostics, Solving solving);

}  // namespace kernelc::dsl
