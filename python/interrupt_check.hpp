#pragma once

#include <cxxabi.h>
#include <nanobind/nanobind.h>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <ctime>
#include <utility>

#include "support/thread_id.hpp"

namespace kernelc::python {

/// Before 3.14, Python ends a daemon thread that wants the GIL during shutdown by unwinding its stack, which
/// would abort the process. The thread sleeps instead, as in later versions.
template <class Work>
void unless_python_has_ended(const Work& work) {
  try {
    work();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

/// Takes the GIL back by the thread's own state, since `PyGILState_Ensure` crashes once Python has ended.
class Gil {
 public:
  /// Holds it or lets it go, for as long as this lasts.
  explicit Gil(bool is_held) : was_held_(released_state == nullptr) { hold(is_held); }
  ~Gil() { hold(was_held_); }
  Gil(const Gil&) = delete;
  Gil& operator=(const Gil&) = delete;

 private:
  static void hold(bool is_held) {
    if (is_held == (released_state == nullptr)) return;
    if (is_held) {
      unless_python_has_ended([] { PyEval_RestoreThread(std::exchange(released_state, nullptr)); });
    } else {
      released_state = PyEval_SaveThread();
    }
  }

  static inline thread_local PyThreadState* released_state = nullptr;
  bool was_held_;
};

/// Lets Python handle signals and hear of progress while kernelc works without the GIL.
class InterruptCheck {
 public:
  explicit InterruptCheck(nanobind::object progress = nanobind::none()) : progress_(std::move(progress)) {}

  void begin() { next_look_.store(now() + interval, std::memory_order_relaxed); }

  /// For the thread that called kernelc. Throws what a signal handler or the user's function raises.
  void look(std::int64_t finished, std::int64_t samples) {
    if (now() < next_look_.load(std::memory_order_relaxed)) return;
    // Signals are handled by the main thread alone, and to take the GIL can cost milliseconds.
    if (!progress_.is_none() || thread_id() == getpid()) {
      const Gil gil(/*is_held=*/true);
      if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
      if (samples > 0) tell(finished, samples);
    }
    begin();
  }

  /// Needs the GIL.
  void tell(std::int64_t finished, std::int64_t samples) const {
    if (progress_.is_none()) return;
    // No destructor may lie between the call and the catch, since it would run without the GIL.
    PyObject* returned = nullptr;
    unless_python_has_ended([&] {
      returned = PyObject_CallFunction(progress_.ptr(), "LL", static_cast<long long>(finished),
                                       static_cast<long long>(samples));
    });
    if (!nanobind::steal(returned).is_valid()) throw nanobind::python_error();
  }

 private:
  static constexpr auto interval = std::chrono::milliseconds(50);

  /// A finer clock would take a tenth of a small call's time.
  static std::chrono::nanoseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
  }

  nanobind::object progress_;
  std::atomic<std::chrono::nanoseconds> next_look_;
};

auto without_gil(InterruptCheck& interrupt_check, const auto& work) {
  interrupt_check.begin();
  const Gil gil(/*is_held=*/false);
  return work();
}

}  // namespace kernelc::python
