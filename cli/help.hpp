#pragma once

#include <string>
#include <string_view>

namespace kernelc::cli {

/// What follows the options in the help of a command, such as `run`, or of `kernelc` itself.
[[nodiscard]] std::string help_footer(std::string_view command);

}  // namespace kernelc::cli
