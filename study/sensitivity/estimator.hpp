#pragma once

#include <array>

#include "study/sensitivity/indices.hpp"

namespace kernelc::study {

/// Estimates Sobol's indices of one number, from its values in a run that is laid out as `pick_freeze` says.
/// The estimators are those of Azzini, Mara and Rosati (2021), and the intervals are the jackknife's over the
/// replicates, which holds for evenly spread points too.
class SobolEstimator {
 public:
  explicit SobolEstimator(std::size_t factors) : sums_(factors) {}

  /// Takes every sample, in order.
  void take(std::int64_t sample, double value);

  [[nodiscard]] bool is_finite() const { return is_finite_; }
  /// Whether it varies by more than a few roundings of this relative size.
  [[nodiscard]] bool varies(double epsilon) const;
  [[nodiscard]] SobolIndices indices(std::size_t factor) const;

 private:
  // In extended precision, no square overflows or underflows.
  struct Sums {
    long double first = 0;
    long double total = 0;
    long double variance = 0;
  };
  using Replicates = std::array<Sums, pick_freeze::replicates>;

  [[nodiscard]] static Estimate ratio(const Replicates& sums, long double Sums::* part);

  std::vector<Replicates> sums_;
  std::array<long double, 3> group_{};  ///< the first two values of the group, and the last of a pair's first
  long double largest_gap_ = 0;
  long double largest_size_ = 0;
  bool is_finite_ = true;
};

}  // namespace kernelc::study
