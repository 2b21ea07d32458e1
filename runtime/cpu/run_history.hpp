#pragma once

#include <algorithm>
#include <array>
#include <chrono>

#include "runtime/cpu/parallel.hpp"

namespace kernelc {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// The least work that repays starting or waking threads.
inline constexpr Seconds worth_waking = std::chrono::microseconds(100);
/// The least that repays them while they still spin after an earlier run.
inline constexpr Seconds worth_sharing = std::chrono::microseconds(4);

/// What the earlier runs of a launch say about the next. Any one of them may have been interrupted, or have
/// met cold caches, so it takes two in a row to be believed.
class RunHistory {
 public:
  /// An estimate from the count of operations includes the dearer arm of every branch, so it needs a margin.
  explicit RunHistory(Seconds estimate) {
    if (estimate >= 2 * worth_waking) work_.fill(estimate);
  }

  /// The time that one thread would take.
  [[nodiscard]] Seconds expected_work() const { return std::min(work_[0], work_[1]); }

  [[nodiscard]] Seconds least_work_for_a_team(Clock::time_point now) const {
    return now - last_ended_ < spinning_time() && now >= next_try_ ? worth_sharing : worth_waking;
  }

  /// `work` is the sum of the threads' times.
  void record(Clock::time_point began, Clock::time_point ended, Seconds work, int threads) {
    work_ = {work, work_[0]};
    last_ended_ = ended;
    if (threads == 1) return;
    // Where other programs hold the cores, a team is slower than one thread. Trying again must stay cheap.
    constexpr double patience = 50;
    const Seconds lost = ended - began - work;
    const Seconds lost_twice = std::min(lost, last_lost_);
    last_lost_ = lost;
    if (lost_twice <= Seconds{}) return;
    next_try_ = ended + std::chrono::duration_cast<Clock::duration>(patience * lost_twice);
    last_lost_ = {};
  }

 private:
  std::array<Seconds, 2> work_{};
  Seconds last_lost_{};
  Clock::time_point last_ended_;
  Clock::time_point next_try_;
};

}  // namespace kernelc
