#pragma once

#include "study/statistics/summary.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {

/// The finite values that fall in one cell of a picture.
struct CellValues {
  void add(double value) {
    if (!std::isfinite(value)) return;
    ++count;
    sum += value;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  /// NaN if there are none.
  [[nodiscard]] double mean() const {
    return count > 0 ? static_cast<double>(sum / count) : Statistics::undefined;
  }

  long double sum = 0;
  std::int64_t count = 0;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
};

[[nodiscard]] inline std::string not_finite_remark(std::span<const CellValues> cells,
                                                   const Summary& summary) {
  std::int64_t left_out = summary.samples - summary.failed();
  for (const CellValues& cell : cells) left_out -= cell.count;
  return left_out > 0 ? with_separators(left_out) + " not finite" : "";
}

}  // namespace kernelc::study
