#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "runtime/array.hpp"

namespace kernelc::cli {

/// As NumPy gives them: the sample sd, linear quantiles, and NaN throughout if any value is NaN.
struct Statistics {
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  double mean = undefined;
  double sd = undefined;
  double min = undefined;
  double p05 = undefined;
  double p50 = undefined;
  double p95 = undefined;
  double max = undefined;
};

struct NamedStatistic {
  std::string_view name;
  double Statistics::* value;
};

inline constexpr std::array<NamedStatistic, 7> named_statistics = {{{"mean", &Statistics::mean},
                                                                    {"sd", &Statistics::sd},
                                                                    {"min", &Statistics::min},
                                                                    {"p05", &Statistics::p05},
                                                                    {"p50", &Statistics::p50},
                                                                    {"p95", &Statistics::p95},
                                                                    {"max", &Statistics::max}}};

/// Describes results over the samples that did not fail, in the memory of a single column.
class ColumnDescriber {
 public:
  explicit ColumnDescriber(const Array& status) : status_(status.elements<std::uint8_t>()) {}

  /// Of the element at a row-major position within each sample; of its modulus, if it is complex.
  [[nodiscard]] Statistics describe(const Array& result, std::int64_t position);

 private:
  std::span<const std::uint8_t> status_;
  std::vector<double> column_;
};

}  // namespace kernelc::cli
