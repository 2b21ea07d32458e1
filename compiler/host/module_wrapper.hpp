#pragma once

#include <string>
#include <string_view>

namespace kernelc::host {

/// A shared object that holds `archive` and no code but `const void* SYMBOL(size_t* size)`, which gives it to
/// a program that links the module. The runtime takes the same bytes from the file without running any of it.
[[nodiscard]] std::string wrap_module(std::string_view archive, const std::string& symbol,
                                      const std::string& file_name);

}  // namespace kernelc::host
