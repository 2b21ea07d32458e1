#include "study/statistics/distribution.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

namespace kernelc::study {
namespace {

constexpr std::size_t values_in_a_block = 256;
constexpr std::size_t bytes_for_a_bin = 2 * sizeof(Bins::Bin);

std::size_t bins_within(std::size_t bytes) {
  return std::bit_floor(std::clamp<std::size_t>(bytes / bytes_for_a_bin, 512, 32768));
}

struct Estimate {
  double value;
  double error = 0;
};

double between(double low, double high, double weight) {
  if (low == high || weight == 0) return low;
  return std::isinf(low) && std::isfinite(high) ? low : std::lerp(low, high, weight);
}

/// The numbers of a bin are taken to be evenly spaced.
Estimate at_rank(std::span<const Bins::Bin> bins, std::int64_t rank) {
  for (; rank >= bins.front().count; bins = bins.subspan(1)) rank -= bins.front().count;
  const Bins::Bin& bin = bins.front();
  if (rank == 0 || bin.low == bin.high) return {bin.low};
  if (rank == bin.count - 1) return {bin.high};
  const double value =
      between(bin.low, bin.high, static_cast<double>(rank) / static_cast<double>(bin.count - 1));
  return {value, std::max(value - bin.low, bin.high - value)};
}

/// Ranks must be asked for in rising order, since each partitions only what lies above the one before.
class RankFinder {
 public:
  explicit RankFinder(std::span<double> values) : values_(values) {}

  Estimate operator()(std::int64_t rank) {
    if (rank > settled_) {
      std::nth_element(values_.begin() + settled_ + 1, values_.begin() + rank, values_.end());
      settled_ = rank;
    }
    return {values_[rank]};
  }

 private:
  std::span<double> values_;
  std::int64_t settled_ = -1;
};

void set_quantiles(Statistics& statistics, std::int64_t count,
                   const std::function<Estimate(std::int64_t)>& at) {
  statistics.quantile_error = 0;
  const auto quantile = [&](double fraction) {
    const double rank = fraction * static_cast<double>(count - 1);
    const double weight = rank - std::floor(rank);
    const Estimate below = at(static_cast<std::int64_t>(rank));
    const Estimate above = weight > 0 ? at(static_cast<std::int64_t>(rank) + 1) : below;
    statistics.quantile_error = std::max({statistics.quantile_error, below.error, above.error});
    return between(below.value, above.value, weight);
  };
  statistics.p05 = quantile(0.05);
  statistics.p50 = quantile(0.5);
  statistics.p95 = quantile(0.95);
}

}  // namespace

double Distribution::bytes_needed(std::int64_t samples) {
  return sizeof(Distribution) + std::min(static_cast<double>(samples) * sizeof(double),
                                         static_cast<double>(bins_within(0) * bytes_for_a_bin));
}

Distribution::Distribution(std::int64_t samples, std::size_t bytes) : bins_(bins_within(bytes)) {
  const std::size_t room = std::max(bytes, bins_within(bytes) * bytes_for_a_bin) / sizeof(double);
  most_values_ = static_cast<std::size_t>(samples) <= room ? samples : values_in_a_block;
  values_.reserve(most_values_);
}

// The update for two sets is from Chan, Golub and LeVeque (1983). Blocks are cut by count alone, so the
// rounding does not depend on how the values arrive.
void Distribution::add_moments() {
  if (values_.empty()) return;
  double least = count_ > 0 ? statistics_.min : values_[0];
  double greatest = count_ > 0 ? statistics_.max : values_[0];
  long double sum = 0;
  for (const double value : values_) {
    sum += value;
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  if (std::isinf(least) || std::isinf(greatest))
    statistics_.infinite += std::ranges::count_if(values_, [](double value) { return std::isinf(value); });
  const auto added = static_cast<long double>(values_.size());
  const long double mean = sum / added;
  long double squares = 0;
  for (const double value : values_) squares += (value - mean) * (value - mean);
  if (count_ > 0) {
    const long double apart = mean - sum_ / count_;
    squares += apart * apart * count_ * added / (count_ + added);
  }
  squares_ += squares;
  sum_ += sum;
  count_ += std::ssize(values_);
  statistics_.min = least;
  statistics_.max = greatest;
}

void Distribution::fold() {
  add_moments();
  bins_.add(values_);
  has_bins_ = true;
  values_.clear();
}

void Distribution::finish() {
  has_bins_ ? fold() : add_moments();
  if (count_ == 0) return;
  Statistics& all = statistics_;
  all.mean = static_cast<double>(std::clamp<long double>(sum_ / count_, all.min, all.max));
  const bool is_constant = all.min == all.max && std::isfinite(all.min);
  if (count_ > 1) all.sd = is_constant ? 0 : static_cast<double>(std::sqrt(squares_ / (count_ - 1)));
  if (!has_bins_) return set_quantiles(all, count_, RankFinder(values_));
  const std::vector<Bins::Bin> sorted = bins_.in_order();
  set_quantiles(all, count_, [&](std::int64_t rank) { return at_rank(sorted, rank); });
}

std::vector<Bins::Bin> Distribution::bins() const {
  if (has_bins_) return bins_.in_order();
  Bins bins(32768);
  bins.add(values_);
  return bins.in_order();
}

}  // namespace kernelc::study
