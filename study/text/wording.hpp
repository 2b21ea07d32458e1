#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernelc::study {

/// With control characters escaped, and bytes too if the text is not UTF-8.
[[nodiscard]] std::string printable(std::string_view text);

/// Text from a user's file, fit for a message: printable, in backticks, and cut if long.
[[nodiscard]] std::string cite(std::string_view text);

/// `1,000,000`
[[nodiscard]] std::string with_separators(std::int64_t count);

/// `1 sample`, `2,000 samples`
[[nodiscard]] std::string count_of(std::int64_t count, std::string_view noun);

/// `1.5 ms`, `12.3 s`, `4 min 10 s`, `2 h 5 min`
[[nodiscard]] std::string duration_text(double seconds);

}  // namespace kernelc::study
