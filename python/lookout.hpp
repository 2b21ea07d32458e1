#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <utility>

namespace kernelc::python {

/// Lets Python handle signals and hear of progress while kernelc works without the GIL.
class Lookout {
 public:
  explicit Lookout(nanobind::object progress = nanobind::none()) : progress_(std::move(progress)) {}

  void begin() { next_look_.store(Clock::now() + interval, std::memory_order_relaxed); }

  /// Throws what a signal handler or the user's function raises.
  void look(std::int64_t finished, std::int64_t samples) {
    if (Clock::now() < next_look_.load(std::memory_order_relaxed)) return;
    // Signals are handled by the main thread alone, and to take the GIL can cost milliseconds.
    if (!progress_.is_none() || gettid() == getpid()) {
      const nanobind::gil_scoped_acquire with_gil;
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
      tell(finished, samples);
    }
    begin();
  }

  /// Needs the GIL.
  void tell(std::int64_t finished, std::int64_t samples) const {
    if (!progress_.is_none()) progress_(finished, samples);
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr auto interval = std::chrono::milliseconds(50);

  nanobind::object progress_;
  std::atomic<Clock::time_point> next_look_;
};

}  // namespace kernelc::python
