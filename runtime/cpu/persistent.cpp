#include "runtime/cpu/persistent.hpp"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>

#include "runtime/array.hpp"

namespace kernelc {
namespace {

using Clock = std::chrono::steady_clock;
using Progress = std::function<void(std::int64_t, std::int64_t)>;

/// How long a thread stays in the module before it looks up to report progress or to stop.
constexpr auto slice = std::chrono::milliseconds(5);

// Large enough that threads seldom meet at the counter, and small enough that they finish together.
abi::Count rows_per_claim(abi::Count samples, int threads, int lanes) {
  constexpr abi::Count claims_per_thread = 256;
  constexpr abi::Count most_vectors = 64;
  return lanes * std::clamp<abi::Count>(samples / (claims_per_thread * threads * lanes), 1, most_vectors);
}

class Team {
 public:
  Team(const abi::Module& module, const abi::Launch& launch, const Progress& progress)
      : module_(module), launch_(launch), progress_(progress) {}

  /// The leader is the caller's thread, and keeps reporting until the others are done too.
  void work(int team_size, bool is_leader) noexcept {
    abi::Tally tally{};
    guarded([&] { advance_until_done(tally, is_leader); });
    std::unique_lock lock(mutex_);
    run_.tally.steps += tally.steps;
    run_.tally.lane_steps += tally.lane_steps;
    run_.tally.finished += tally.finished;
    ++run_.threads;
    one_is_done_.notify_one();
    while (is_leader && progress_ &&
           !one_is_done_.wait_for(lock, slice, [&] { return run_.threads == team_size; })) {
      lock.unlock();
      guarded([&] { report(); });
      lock.lock();
    }
  }

  [[nodiscard]] CpuRun outcome() const {
    if (failure_) std::rethrow_exception(failure_);
    return run_;
  }

 private:
  template <class Action>
  void guarded(Action action) {
    try {
      if (!stopping_) action();
    } catch (...) {
      if (!stopping_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void report() const { progress_(finished_, launch_.samples); }

  void advance_until_done(abi::Tally& tally, bool is_leader) {
    Array memory(DType::u8, {module_.worker_bytes + abi::worker_alignment});
    std::ranges::fill(memory.bytes(), std::byte{0});
    void* worker = memory.bytes().data();
    std::size_t space = memory.size();
    std::align(abi::worker_alignment, module_.worker_bytes, worker, space);

    abi::Count budget = 16;
    for (bool more = true; more && !stopping_;) {
      const Clock::time_point began = Clock::now();
      const abi::Count finished_before = tally.finished;
      more = module_.advance(&launch_, worker, budget, &tally);
      finished_ += tally.finished - finished_before;
      budget = Clock::now() - began < slice ? budget * 2 : (budget + 1) / 2;
      if (is_leader && progress_) report();
    }
  }

  const abi::Module& module_;
  const abi::Launch& launch_;
  const Progress& progress_;
  std::atomic<std::int64_t> finished_ = 0;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable one_is_done_;
  CpuRun run_;
};

}  // namespace

CpuRun run_persistent(const abi::Module& module, abi::Launch launch, int threads, const Progress& progress) {
  const abi::Count vectors = (launch.samples + module.lanes - 1) / module.lanes;
  threads = static_cast<int>(std::clamp<abi::Count>(vectors, 1, threads));
  abi::Count next_row = 0;
  launch.next_row = &next_row;
  launch.claim = rows_per_claim(launch.samples, threads, module.lanes);

  Team team(module, launch, progress);
  if (threads == 1) {
    team.work(1, true);
  } else {
#pragma omp parallel num_threads(threads)
    team.work(omp_get_num_threads(), omp_get_thread_num() == 0);
  }
  return team.outcome();
}

}  // namespace kernelc
