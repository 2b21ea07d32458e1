#pragma once

#include <string>
#include <string_view>

#include "support/quantities.hpp"

namespace kernelc::study {

/// With control characters escaped, and bytes too if the text is not UTF-8.
[[nodiscard]] std::string printable(std::string_view text);

/// Text from a user's file, fit for a message: printable, in backticks, and cut if long.
[[nodiscard]] std::string cite(std::string_view text);

}  // namespace kernelc::study
