#pragma once

#include <future>
#include <thread>
#include <vector>

#include "runtime/cpu/openmp.hpp"
#include "runtime/cpu/semaphore.hpp"

namespace kernelc {

/// An OpenMP parallel region that stays open between runs. A thread of its own leads it and sleeps, and the
/// caller works in that one's place. A region for each run would have two faults under libgomp:
/// - Between regions its threads spin without yielding, which is ten times slower on shared cores.
/// - It would tie a pool to the caller's thread, on which any region in a forked child would hang.
class StandingRegion {
 public:
  explicit StandingRegion(int threads);
  ~StandingRegion();
  StandingRegion(const StandingRegion&) = delete;
  StandingRegion& operator=(const StandingRegion&) = delete;

  [[nodiscard]] int threads_asked() const { return static_cast<int>(starts_.size()); }

  void run(int threads, const TeamWork& work) noexcept;

 private:
  void lead(std::promise<int> granted);
  void serve(int thread);

  const OpenMp openmp_;
  std::vector<Semaphore> starts_;  ///< one for each thread; the leader's comes only at the end
  Semaphore done_;
  const TeamWork* work_ = nullptr;  ///< null ends the region
  int team_size_ = 0;
  int threads_granted_ = 0;
  std::jthread leader_;
};

}  // namespace kernelc
