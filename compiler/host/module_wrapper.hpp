#pragma once

#include <string>
#include <string_view>

namespace kernelc::host {

/// A shared object that holds `archive` and no code but `const void* SYMBOL(size_t* size)`, which gives it to
/// a program that links the module. The runtime takes the same bytes from the file without running any of it.
[[nodiscard]] std::string wrap_module(std::string_view archive, const std::string& symbol,
                                      const std::string& file_name);

/// The same function in C that is C++ too, for a program to compile in. Copies of it can be linked together,
/// so `symbol` must differ if the archive does.
[[nodiscard]] std::string module_as_source(std::string_view archive, const std::string& symbol);

}  // namespace kernelc::host
