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
  /// The least or the greatest of the times.
  struct Extreme {
    double time = 0;
    std::int64_t position = 0;  ///< within a sample of the saved column
    std::int64_t samples = 0;
    double first_end = 0;
  };

  std::size_t saved_ = 0;  ///< a column that is saved at the times
  /// Or a var. A `let` may well be NaN within the span.
  bool is_state_ = false;
  std::size_t end_ = 0;
  std::size_t status_ = 0;
  std::vector<Extreme> extremes_;
};

}  // namespace kernelc::study
