#pragma once

#include <string>
#include <vector>

#include "module/isa.hpp"

namespace kernelc::helper {

/// The arguments of `clang -cc1`. The driver is bypassed, since it looks for an installed toolchain and
/// reads the environment. Nothing here depends on the machine, so the same source gives the same bytes.
[[nodiscard]] std::vector<std::string> clang_arguments(Isa isa);

}  // namespace kernelc::helper
