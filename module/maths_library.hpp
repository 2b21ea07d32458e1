#pragma once

#include <string>

namespace kernelc {

/// The address of a SLEEF function. Modules link against nothing and are handed these when they load.
/// Throws `Error` if the installed SLEEF lacks it.
[[nodiscard]] void* find_maths_function(const std::string& symbol);

}  // namespace kernelc
