#pragma once

#include "study/inputs/ensemble.hpp"

namespace kernelc::study {

/// Counts the samples whose span, from `t0` to `t1`, leaves out some of the `--times`. Such values are NaN
/// with the status `ok`, which is most often a `t1` that was forgotten.
class UnreachedTimes {
 public:
  UnreachedTimes(const Description& model, const Ensemble& ensemble, std::span<const Column> columns);

  void take(const Batch& batch);
  void warn_of_them(const Warn& warn) const;

 private:
  std::optional<std::size_t> saved_;  ///< a column of reals that is saved at the times
  std::size_t end_ = 0;
  std::size_t status_ = 0;
  std::int64_t latest_position_ = 0;  ///< within a sample of the saved column
  double latest_time_ = 0;
  std::int64_t count_ = 0;
  double first_end_ = 0;
};

}  // namespace kernelc::study
