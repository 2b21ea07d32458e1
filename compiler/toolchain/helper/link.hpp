#pragma once

#include <string_view>

namespace kernelc::helper {

/// Links one object file with LLD, and writes the shared object on standard output. It names no library:
/// the calls that LLVM makes up, such as `memcpy`, bind to the process that loads it.
/// `soname` may be null. On failure it gives false, and the reasons are on standard error.
[[nodiscard]] bool link_to_standard_output(std::string_view object, const char* soname);

}  // namespace kernelc::helper
