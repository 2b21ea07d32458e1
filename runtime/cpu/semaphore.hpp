#pragma once

#include <semaphore.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <thread>

namespace kernelc {

/// POSIX's, on a cache line of its own. That of libstdc++ 12 can miss a wake-up.
class alignas(64) Semaphore {
 public:
  Semaphore() { sem_init(&count_, 0, 0); }
  ~Semaphore() { sem_destroy(&count_); }
  Semaphore(const Semaphore&) = delete;
  Semaphore& operator=(const Semaphore&) = delete;

  void release() { sem_post(&count_); }

  /// Stays awake for `spin`, but gives way to any thread that has work. Then sleeps.
  void acquire(std::chrono::milliseconds spin) {
    constexpr int tries_for_each_yield = 500;
    using Clock = std::chrono::steady_clock;
    for (const auto until = Clock::now() + spin; Clock::now() < until; std::this_thread::yield()) {
      for (int tries = 0; tries < tries_for_each_yield; ++tries) {
        if (sem_trywait(&count_) == 0) return;
      }
    }
    TEMP_FAILURE_RETRY(sem_wait(&count_));
  }

 private:
  sem_t count_{};
};

}  // namespace kernelc
