#pragma once

#include <string>
#include <vector>

#include "module/isa.hpp"

namespace kernelc::helper {

enum class CodeForm { object, assembly };

/// Compiles standard input with Clang, to an object for each of its parts or to one listing. On failure it
/// gives nothing, and the reasons are on standard error.
[[nodiscard]] std::vector<std::string> compile_standard_input(Isa isa, CodeForm form);

}  // namespace kernelc::helper
