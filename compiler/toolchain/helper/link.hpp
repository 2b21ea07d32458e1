#pragma once

#include <span>
#include <string>

namespace kernelc::helper {

/// Links object files with LLD, and writes the shared object on standard output. It names no library:
/// the calls that LLVM makes up, such as `memcpy`, bind to the process that loads it.
/// `soname` may be null. On failure it gives false, and the reasons are on standard error.
[[nodiscard]] bool link_to_standard_output(std::span<const std::string> objects, const char* soname);

}  // namespace kernelc::helper
