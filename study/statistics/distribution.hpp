#pragma once

#include <array>
#include <limits>
#include <string_view>

#include "study/statistics/bins.hpp"

namespace kernelc::study {

/// As NumPy's `nan` functions give them: the sample sd and linear quantiles. NaN is left out, but an infinity
/// is a value.
struct Statistics {
  static constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

  double mean = undefined;
  double sd = undefined;
  double min = undefined;
  double p05 = undefined;
  double p50 = undefined;
  double p95 = undefined;
  double max = undefined;
  /// No quantile is further than this from the exact one.
  double quantile_error = undefined;
  std::int64_t missing = 0;  ///< how many values were NaN
  std::int64_t infinite = 0;
};

struct NamedStatistic {
  std::string_view name;
  double Statistics::* value;
};

inline constexpr std::array<NamedStatistic, 7> named_statistics = {{{"mean", &Statistics::mean},
                                                                    {"sd", &Statistics::sd},
                                                                    {"min", &Statistics::min},
                                                                    {"p05", &Statistics::p05},
                                                                    {"p50", &Statistics::p50},
                                                                    {"p95", &Statistics::p95},
                                                                    {"max", &Statistics::max}}};

/// The values of one element of a result. It keeps them all if they are few, and otherwise only bins.
/// Neighbours are filled by different threads, so they share no cache line.
class alignas(64) Distribution {
 public:
  /// For at most `samples` values, in about `bytes` of memory.
  Distribution(std::int64_t samples, std::size_t bytes);

  /// However small its share is.
  [[nodiscard]] static double bytes_needed(std::int64_t samples);

  void add(double value) {
    if (value != value) {
      ++statistics_.missing;
      return;
    }
    if (values_.size() == most_values_) fold();
    values_.push_back(value);
  }
  /// Comes after the last value, and before any question.
  void finish();

  [[nodiscard]] const Statistics& statistics() const { return statistics_; }
  /// All the numbers, from the least.
  [[nodiscard]] std::vector<Bins::Bin> bins() const;

 private:
  void add_moments();
  void fold();

  std::size_t most_values_;
  std::vector<double> values_;  ///< those that are in no bin yet
  Bins bins_;
  bool has_bins_ = false;
  std::int64_t count_ = 0;
  // Extended precision keeps these from overflowing.
  long double sum_ = 0;
  long double squares_ = 0;  ///< about the mean
  Statistics statistics_;
};

}  // namespace kernelc::study
