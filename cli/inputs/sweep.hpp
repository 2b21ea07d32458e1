#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/array.hpp"

namespace kernelc::cli {

/// One `--sweep`. The ends stay text until the input's type is known.
struct Sweep {
  std::string name;
  std::string low;
  std::string high;
  std::int64_t count = 1;
  bool logarithmic = false;
};

/// `NAME=LO:HI:COUNT[:log]`. Throws `UsageError`.
[[nodiscard]] Sweep parse_sweep(std::string_view text);

/// The `count` points, whose ends are exactly what `--set` would make of them. A single point is the low
/// end. Throws `Error` if a point does not fit the type.
[[nodiscard]] Array sweep_points(const Sweep& sweep, DType type);

}  // namespace kernelc::cli
