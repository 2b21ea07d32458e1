#pragma once

#include <chrono>
#include <cstdint>

namespace kernelc::study {

/// A line on standard error, which must be a terminal. It appears once a run has kept its user waiting,
/// and is wiped when this goes.
class ProgressLine {
 public:
  /// `resumed` samples were done before, and say nothing of the pace.
  explicit ProgressLine(std::int64_t resumed) : resumed_(resumed) {}
  ~ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update(std::int64_t finished, std::int64_t samples);

 private:
  using Clock = std::chrono::steady_clock;

  std::int64_t resumed_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_drawing_ = start_ + std::chrono::milliseconds(500);
  bool drawn_ = false;
};

}  // namespace kernelc::study
