#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

namespace kernelc::cli {

/// A line on standard error, which must be a terminal. It appears once a run has kept its user waiting,
/// and is wiped when this goes.
class ProgressLine {
 public:
  ProgressLine() = default;
  ~ProgressLine() { wipe(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update(std::int64_t finished, std::int64_t samples);
  void wipe();

 private:
  using Clock = std::chrono::steady_clock;

  /// What was done at the first update may have been resumed, and says nothing of the pace.
  std::optional<std::int64_t> done_at_start_;
  Clock::time_point start_;
  Clock::time_point next_drawing_;
  bool drawn_ = false;
};

}  // namespace kernelc::cli
