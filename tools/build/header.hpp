#pragma once

#include <string>
#include <string_view>

#include "module/description.hpp"

namespace kernelc::tools {

/// The function by which a program that links the module finds its bytes.
[[nodiscard]] std::string module_symbol(std::string_view module_name);

/// For C and C++: a function that loads the linked module, and typed ones that describe each of its arrays.
[[nodiscard]] std::string render_header(std::string_view module_name, const std::string& symbol,
                                        const Description& description);

}  // namespace kernelc::tools
