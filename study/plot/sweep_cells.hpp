#pragma once

#include "study/inputs/input_names.hpp"
#include "study/plot/panel.hpp"
#include "study/text/numbers.hpp"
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

/// A sweep's points, gathered into at most so many cells of equally many neighbours. The last may have fewer.
class SweepCells {
 public:
  SweepCells(const VaryingInput& input, std::int64_t most)
      : name_(result_name(*input.info)),
        swept_(*input.swept()),
        points_in_a_cell_((points() - 1) / most + 1),
        low_(*parse_number(swept_.sweep.low)),
        high_(*parse_number(swept_.sweep.high)) {}

  [[nodiscard]] std::int64_t count() const { return (points() - 1) / points_in_a_cell_ + 1; }
  [[nodiscard]] std::int64_t cell_of(std::int64_t row) const {
    return swept_.point_of(row) / points_in_a_cell_;
  }
  /// How many cells all the points would fill, the last one in part.
  [[nodiscard]] double extent() const {
    return static_cast<double>(points()) / static_cast<double>(points_in_a_cell_);
  }
  [[nodiscard]] double middle(std::int64_t cell) const {
    const std::int64_t first = cell * points_in_a_cell_;
    return value_at(first + (std::min(points_in_a_cell_, points() - first) - 1) / 2.0L);
  }
  /// From `room` steps before the first point to as many after the last.
  [[nodiscard]] Axis axis(double room) const {
    return {name_, value_at(-room), value_at(points() - 1.0L + room), swept_.sweep.logarithmic};
  }

 private:
  [[nodiscard]] std::int64_t points() const { return swept_.sweep.count; }
  [[nodiscard]] double value_at(long double point) const {
    constexpr long double largest = std::numeric_limits<double>::max();
    const long double share = point / (points() - 1);
    const long double value =
        swept_.sweep.logarithmic ? low_ * std::pow(high_ / low_, share) : low_ + (high_ - low_) * share;
    return static_cast<double>(std::clamp(value, -largest, largest));
  }

  std::string name_;
  VaryingInput::Swept swept_;
  std::int64_t points_in_a_cell_;
  long double low_;
  long double high_;
};

}  // namespace kernelc::study
