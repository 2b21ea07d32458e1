#include "runtime/cpu/standing_region.hpp"

#include <strings.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/cpu/openmp.hpp"

namespace kernelc {
namespace {

std::chrono::milliseconds spin_of_wait_policy() {
  const char* policy = std::getenv("OMP_WAIT_POLICY");
  return policy != nullptr && strcasecmp(policy, "passive") == 0 ? std::chrono::milliseconds(0)
                                                                 : spinning_time;
}

}  // namespace

StandingRegion::StandingRegion(int threads) : spin_(spin_of_wait_policy()), starts_(threads) {
  std::promise<int> granted;
  std::future<int> count = granted.get_future();
  leader_ = std::jthread(&StandingRegion::lead, this, std::move(granted));
  threads_granted_ = count.get();
}

StandingRegion::~StandingRegion() {
  work_ = nullptr;
  for (Semaphore& start : starts_) start.release();
}

void StandingRegion::run(int threads, const TeamWork& work) noexcept {
  work_ = &work;
  team_size_ = std::min(threads, threads_granted_);
  for (int thread = 1; thread < team_size_; ++thread) starts_[thread].release();
  work(0, team_size_);
  for (int thread = 1; thread < team_size_; ++thread) done_.acquire(spin_);
}

void StandingRegion::lead(std::promise<int> granted) {
  try {
    run_openmp_region(threads_asked(), [&](int thread, int threads) {
      if (thread > 0) return serve(thread);
      granted.set_value(threads);
      starts_[0].acquire({});
    });
  } catch (...) {
    granted.set_exception(std::current_exception());
  }
}

void StandingRegion::serve(int thread) {
  for (;;) {
    starts_[thread].acquire(spin_);
    if (work_ == nullptr) return;
    (*work_)(thread, team_size_);
    done_.release();
  }
}

}  // namespace kernelc
