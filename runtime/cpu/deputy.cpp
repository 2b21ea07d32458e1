#include "runtime/cpu/deputy.hpp"

#include <thread>

namespace kernelc {

Deputy::Deputy(const OpenMp& openmp) { std::thread(&Deputy::serve, this, openmp).detach(); }

void Deputy::run_team(int threads, const TeamWork& work) {
  // Within a team, as from a callback, OpenMP too grants no more threads.
  if (work_ != nullptr) return work(0, 1);
  work_ = &work;
  threads_ = threads;
  enter(Phase::asked);
  await(Phase::working);
  work(0, threads_);
  await(Phase::done);
  work_ = nullptr;
}

void Deputy::serve(const OpenMp& openmp) {
  const TeamWork after_caller = [this](int thread, int team_size) {
    if (thread == 0) {
      threads_ = team_size + 1;
      enter(Phase::working);
    }
    (*work_)(thread + 1, team_size + 1);
  };
  for (;;) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return phase_ == Phase::asked; });
    lock.unlock();
    openmp.run_team(threads_ - 1, after_caller);
    enter(Phase::done);
  }
}

void Deputy::enter(Phase phase) {
  const std::lock_guard lock(mutex_);
  phase_ = phase;
  changed_.notify_all();
}

void Deputy::await(Phase phase) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return phase_ >= phase; });
}

}  // namespace kernelc
