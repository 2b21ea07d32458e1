#pragma once

#include <optional>
#include <string>

#include "module/isa.hpp"

namespace kernelc::helper {

enum class CodeForm { object, assembly };

/// Compiles standard input with Clang. On failure it gives nothing, and the reasons are on standard error.
[[nodiscard]] std::optional<std::string> compile_standard_input(Isa isa, CodeForm form);

}  // namespace kernelc::helper
