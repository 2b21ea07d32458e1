#include "cli/report/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "module/status.hpp"

namespace kernelc::cli {
namespace {

/// Gives quantiles in increasing order. Each partitions only what lies above the one before.
class QuantileFinder {
 public:
  explicit QuantileFinder(std::span<double> values) : values_(values), unsettled_(values.begin()) {}

  double next(double fraction) {
    const double rank = fraction * static_cast<double>(values_.size() - 1);
    const auto below = values_.begin() + static_cast<std::ptrdiff_t>(rank);
    std::nth_element(unsettled_, below, values_.end());
    unsettled_ = below;
    const double weight = rank - std::floor(rank);
    if (weight == 0) return *below;
    const double above = *std::min_element(below + 1, values_.end());
    return above == *below ? above : std::lerp(*below, above, weight);
  }

 private:
  std::span<double> values_;
  std::span<double>::iterator unsettled_;
};

template <class T>
double described_value(T value) {
  return static_cast<double>(value);
}

template <class Real>
double described_value(std::complex<Real> value) {
  return std::abs(std::complex<double>(value));
}

Statistics describe_values(std::span<double> values) {
  if (values.empty() || std::ranges::any_of(values, [](double x) { return std::isnan(x); })) return {};
  Statistics statistics;
  const auto [least, greatest] = std::ranges::minmax(values);
  statistics.min = least;
  statistics.max = greatest;

  // Extended precision keeps the sums from overflowing; the clamp makes equal values give an sd of 0.
  long double sum = 0;
  for (const double value : values) sum += value;
  const long double mean = std::clamp<long double>(sum / values.size(), least, greatest);
  long double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  statistics.mean = static_cast<double>(mean);
  if (values.size() > 1) statistics.sd = static_cast<double>(std::sqrt(squares / (values.size() - 1)));

  QuantileFinder quantiles(values);
  statistics.p05 = quantiles.next(0.05);
  statistics.p50 = quantiles.next(0.5);
  statistics.p95 = quantiles.next(0.95);
  return statistics;
}

}  // namespace

Statistics ColumnDescriber::describe(const Array& result, std::int64_t position) {
  if (status_.empty()) return {};
  column_.clear();
  column_.reserve(status_.size());
  const std::size_t stride = result.size() / status_.size();
  result.visit([&](auto elements) {
    for (std::size_t sample = 0; sample < status_.size(); ++sample) {
      if (is_failure(Status{status_[sample]})) continue;
      column_.push_back(described_value(elements[sample * stride + position]));
    }
  });
  return describe_values(column_);
}

}  // namespace kernelc::cli
