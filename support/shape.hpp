#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kernelc {

/// Extents in row-major order; empty for a scalar.
using Shape = std::vector<std::int64_t>;

[[nodiscard]] std::int64_t element_count(const Shape& shape);
/// As NumPy writes it: `()`, `(3,)`, `(2, 3)`.
[[nodiscard]] std::string to_string(const Shape& shape);

}  // namespace kernelc
