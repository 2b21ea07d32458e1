#pragma once

#include <string>
#include <string_view>

#include "support/shape.hpp"

namespace kernelc::replay {

/// To six digits.
[[nodiscard]] std::string brief(double value);

/// `x`, `r[2]` or `m[0,1]`, from a row-major position.
[[nodiscard]] std::string element_name(std::string_view array, const Shape& shape, std::int64_t position);

}  // namespace kernelc::replay
