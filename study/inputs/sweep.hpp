#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/array.hpp"

namespace kernelc::study {

/// One `--sweep`. The ends stay text until the input's type is known.
struct Sweep {
  std::string name;
  std::string low;
  std::string high;
  std::int64_t count = 1;
  bool logarithmic = false;
  std::string place;  ///< in a study file; empty on the command line

  [[nodiscard]] std::string source() const { return place.empty() ? "--sweep" : place; }
  [[nodiscard]] std::string origin() const { return place.empty() ? "--sweep " + name : place; }
};

/// `NAME=LO:HI:COUNT[:log]`. Throws `UsageError`.
[[nodiscard]] Sweep parse_sweep(std::string_view text);

/// `count` points from the `first`, starting again after the last. The ends are exactly what `--set` would
/// make of them, and a single point is the low end. Throws `Error` if a point does not fit the type.
[[nodiscard]] Array sweep_points(const Sweep& sweep, DType type, std::int64_t first, std::int64_t count);
/// Throws what `sweep_points` would for any point.
void check_sweep(const Sweep& sweep, DType type);

}  // namespace kernelc::study
