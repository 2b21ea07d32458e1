#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "module/variant.hpp"
#include "study/inputs/setting.hpp"

namespace kernelc::study {

/// One `--sweep`, or the `--times`: a range or a list. Numbers stay text until the input's type is known.
struct Sweep {
  std::string name;
  std::string low;
  std::string high;
  std::int64_t count = 1;
  bool logarithmic = false;
  std::string place;  ///< in a study file; empty on the command line
  /// In place of a range. `settle_sweep` reads it into `points`, and counts those.
  std::optional<GivenValue> list;
  std::shared_ptr<const Array> points;

  [[nodiscard]] bool is_listed() const { return list.has_value(); }
  [[nodiscard]] std::string range() const {
    return low + ':' + high + ':' + std::to_string(count) + (logarithmic ? ":log" : "");
  }
  [[nodiscard]] std::string source() const { return place.empty() ? "--sweep" : place; }
  [[nodiscard]] std::string origin() const {
    if (!place.empty()) return place;
    return name == times_input ? "--times" : "--sweep " + name;
  }
};

/// `LO:HI:COUNT[:log]`, `1,2,5`, `[1,2,5]` or `@FILE`. Throws `UsageError`.
[[nodiscard]] Sweep parse_points(std::string name, std::string_view text);
/// Likewise, after `NAME=`.
[[nodiscard]] Sweep parse_sweep(std::string_view text);

/// Comes before any point is asked for. Throws `Error` if one does not fit the type.
void settle_sweep(Sweep& sweep, DType type);

/// `count` points from the `first`, starting again after the last. The ends are exactly what `--set` would
/// make of them, and a single point is the low end.
[[nodiscard]] Array sweep_points(const Sweep& sweep, DType type, std::int64_t first, std::int64_t count);

}  // namespace kernelc::study
