#include "study/sensitivity/estimator.hpp"

#include <cmath>

namespace kernelc::study {

void SobolEstimator::take(std::int64_t sample, double value) {
  is_finite_ = is_finite_ && std::isfinite(value);
  if (!is_finite_) return;
  const std::int64_t size = 2 * std::ssize(sums_) + 2;
  const std::int64_t place = sample % size;
  if (place < 2 || place % 2 == 0) {
    group_.at(std::min<std::int64_t>(place, 2)) = value;
    return;
  }
  const auto [a, b, ab] = group_;
  const long double ba = value;
  Sums& sums = sums_[place / 2 - 1].at(sample / size % pick_freeze::replicates);
  sums.first += 2 * (a - ab) * (ba - b);
  sums.total += (a - ab) * (a - ab) + (b - ba) * (b - ba);
  sums.variance += (a - b) * (a - b) + (ab - ba) * (ab - ba);
  largest_gap_ = std::max({largest_gap_, std::abs(a - b), std::abs(ab - ba)});
  largest_size_ = std::max(largest_size_, std::abs(a));
}

bool SobolEstimator::varies(double epsilon) const { return largest_gap_ > 8 * epsilon * largest_size_; }

SobolIndices SobolEstimator::indices(std::size_t factor) const {
  return {ratio(sums_[factor], &Sums::first), ratio(sums_[factor], &Sums::total)};
}

Estimate SobolEstimator::ratio(const Replicates& sums, long double Sums::* part) {
  constexpr std::size_t count = pick_freeze::replicates;
  // The quantile of Student's t at 0.975, with 7 degrees of freedom.
  constexpr double t = 2.364624251592785;
  static_assert(count == 8 && confidence_level == 0.95);
  const auto without = [&](std::size_t left_out) {
    long double above = 0;
    long double below = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (i == left_out) continue;
      above += sums.at(i).*part;
      below += sums.at(i).variance;
    }
    return static_cast<double>(above / below);
  };
  double mean = 0;
  for (std::size_t i = 0; i < count; ++i) mean += without(i) / count;
  double squares = 0;
  for (std::size_t i = 0; i < count; ++i) squares += (without(i) - mean) * (without(i) - mean);
  const double value = without(count);
  const double margin = t * std::sqrt(squares * (count - 1) / count);
  return {value, value - margin, value + margin};
}

}  // namespace kernelc::study
