#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "runtime/cpu/openmp.hpp"

namespace kernelc {

/// A thread that leads OpenMP's teams for one that cannot. It lives until the process ends.
class Deputy {
 public:
  explicit Deputy(const OpenMp& openmp);
  ~Deputy() = delete;

  /// The caller works as number 0, beside a team of the deputy's. `threads` is at least 2.
  void run_team(int threads, const TeamWork& work);

 private:
  enum class Phase : std::uint8_t { idle, asked, working, done };

  [[noreturn]] void serve(const OpenMp& openmp);
  void enter(Phase phase);
  void await(Phase phase);

  std::mutex mutex_;
  std::condition_variable changed_;
  Phase phase_ = Phase::idle;
  const TeamWork* work_ = nullptr;
  int threads_ = 0;  ///< those asked for, and then those granted
};

}  // namespace kernelc
