#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace kernelc {

/// `1,000,000`
[[nodiscard]] std::string with_separators(std::int64_t count);

/// `1 sample`, `2,000 samples`
[[nodiscard]] std::string count_of(std::int64_t count, std::string_view noun);

/// `1.5 ms`, `12.3 s`, `4 min 10 s`, `2 h 5 min`
[[nodiscard]] std::string duration_text(double seconds);

}  // namespace kernelc
