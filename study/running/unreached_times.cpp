#include "study/running/unreached_times.hpp"

#include <fmt/format.h>

#include "study/running/kept_results.hpp"
#include "study/statistics/summary.hpp"
#include "study/text/wording.hpp"

namespace kernelc::study {
namespace {

double real_at(const Array& array, std::int64_t index) {
  return array.visit([&](auto values) { return static_cast<double>(std::real(values[index])); });
}

}  // namespace

UnreachedTimes::UnreachedTimes(const Description& model, const Ensemble& ensemble,
                               std::span<const Column> columns)
    : end_(std::ranges::find(columns, end_time_result, &Column::name) - columns.begin()),
      status_(status_column(columns)) {
  const auto saved = std::ranges::find_if(columns, [&](const Column& column) {
    return is_saved_at_times(model, column.name) && element_count(column.shape) > 0;
  });
  if (saved == columns.end()) return;
  saved_ = saved - columns.begin();
  const std::int64_t latest = ensemble.times()->visit_real(
      [](auto times) { return std::ranges::max_element(times) - times.begin(); });
  latest_time_ = real_at(*ensemble.times(), latest);
  latest_position_ = latest * element_count(without_sample_axis(saved->shape));
}

void UnreachedTimes::take(const Batch& batch) {
  if (!saved_) return;
  const Array& values = *batch.arrays[*saved_];
  const std::int64_t stride = element_count(without_sample_axis(values.shape()));
  const std::span statuses = batch.arrays[status_]->elements<std::uint8_t>();
  for (std::int64_t row = 0; row < batch.rows; ++row) {
    if (Status{statuses[row]} != Status::ok || !std::isnan(real_at(values, row * stride + latest_position_)))
      continue;
    const double end = real_at(*batch.arrays[end_], row);
    if (end < latest_time_ && count_++ == 0) first_end_ = end;
  }
}

void UnreachedTimes::warn_of_them(const Warn& warn) const {
  if (count_ == 0) return;
  warn(fmt::format(
      "the times go up to {0}, but {1} ended before that, the first at t1 = {2}; the values outside the span "
      "are NaN. To run on, set t1 to {0}",
      latest_time_, count_of(count_, "sample"), first_end_));
}

}  // namespace kernelc::study
