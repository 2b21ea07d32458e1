#include "study/running/unreached_times.hpp"

#include <fmt/format.h>

#include <set>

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
  std::optional<std::size_t> saved;
  for (std::size_t i = 0; i < columns.size() && !is_state_; ++i) {
    if (!is_saved_at_times(model, columns[i].name) || element_count(columns[i].shape) == 0) continue;
    saved = i;
    is_state_ = model.find_input(whole_of(columns[i].name)) != nullptr;
  }
  if (!saved) return;
  saved_ = *saved;
  ensemble.times()->visit_real([&](auto times) {
    const auto [least, greatest] = std::ranges::minmax_element(times);
    for (const auto time : std::set{least, greatest}) {
      extremes_.push_back(
          {static_cast<double>(*time),
           (time - times.begin()) * element_count(without_sample_axis(columns[saved_].shape))});
    }
  });
}

void UnreachedTimes::take(const Batch& batch) {
  for (Extreme& extreme : extremes_) {
    const Array& values = *batch.arrays[saved_];
    const std::int64_t stride = element_count(without_sample_axis(values.shape()));
    const std::span statuses = batch.arrays[status_]->elements<std::uint8_t>();
    for (std::int64_t row = 0; row < batch.rows; ++row) {
      if (Status{statuses[row]} != Status::ok ||
          !std::isnan(real_at(values, row * stride + extreme.position)))
        continue;
      const double end = real_at(*batch.arrays[end_], row);
      if ((is_state_ || end < extreme.time) && extreme.samples++ == 0) extreme.first_end = end;
    }
  }
}

void UnreachedTimes::warn_of_them(const Warn& warn) const {
  for (const Extreme& extreme : extremes_) {
    if (extreme.samples == 0) continue;
    warn(fmt::format(
        "the time {} lies outside the span of {}, so the values there are NaN; the first has t1 = {}. "
        "Set t0 and t1 to take in all the times",
        extreme.time, count_of(extreme.samples, "sample"), extreme.first_end));
  }
}

}  // namespace kernelc::study
