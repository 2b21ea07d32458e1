#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace kernelc::bench {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Repeated measurements of one thing, in seconds. There must be one before any is asked for.
class Timings {
 public:
  void add(double seconds) { sorted_.insert(std::ranges::upper_bound(sorted_, seconds), seconds); }

  [[nodiscard]] double least() const { return sorted_.front(); }
  [[nodiscard]] double most() const { return sorted_.back(); }
  [[nodiscard]] double median() const {
    return (sorted_[(sorted_.size() - 1) / 2] + sorted_[sorted_.size() / 2]) / 2;
  }

 private:
  std::vector<double> sorted_;
};

}  // namespace kernelc::bench
