#include "runtime/cpu/standing_region.hpp"

#include <algorithm>

namespace kernelc {

StandingRegion::StandingRegion(int threads) : starts_(threads) {
  std::promise<int> granted;
  std::future<int> count = granted.get_future();
  leader_ = std::jthread(&StandingRegion::lead, this, std::move(granted));
  threads_granted_ = count.get();
}

StandingRegion::~StandingRegion() {
  work_ = nullptr;
  for (Semaphore& start : starts_) start.release();
  leader_.join();
}

void StandingRegion::run(int threads, const TeamWork& work) noexcept {
  work_ = &work;
  team_size_ = std::min(threads, threads_granted_);
  for (int thread = 1; thread < team_size_; ++thread) starts_[thread].release();
  work(0, team_size_);
  for (int thread = 1; thread < team_size_; ++thread) done_.acquire(spinning_time());
}

void StandingRegion::lead(std::promise<int> granted) {
  try {
    openmp_.run_region(threads_asked(), [&](int thread, int threads) {
      if (thread > 0) return serve(thread);
      granted.set_value(threads);
      starts_[0].acquire(/*spin=*/{});
    });
  } catch (...) {
    granted.set_exception(std::current_exception());
  }
}

void StandingRegion::serve(int thread) {
  for (;;) {
    starts_[thread].acquire(spinning_time());
    if (work_ == nullptr) return;
    (*work_)(thread, team_size_);
    done_.release();
  }
}

}  // namespace kernelc
