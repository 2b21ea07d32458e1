#include "runtime/cpu/launch.hpp"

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

/// How long a thread stays in the module before it looks up to report progress or to stop.
constexpr auto slice = std::chrono::milliseconds(5);

// In the persistent mode, large enough that threads seldom meet at the counter, and small enough that they
// finish together. In the others a claim is a batch: large enough to compact, and small enough to stay in
// cache.
abi::Count rows_per_claim(const abi::Module& module, abi::Count vectors, Mode mode, int threads) {
  constexpr abi::Count claims_per_thread = 256;
  constexpr abi::Count most_vectors = 64;
  constexpr abi::Count batch_bytes = 512 << 10;
  constexpr abi::Count least_batch_vectors = 4;
  if (mode == Mode::persistent)
    return module.lanes * std::clamp<abi::Count>(vectors / (claims_per_thread * threads), 1, most_vectors);
  return module.lanes *
         std::clamp<abi::Count>((vectors + threads - 1) / threads, 1,
                                std::max(least_batch_vectors, batch_bytes / module.batch_bytes));
}

/// One thread's own memory for the module, aligned and zeroed.
class WorkerMemory {
 public:
  WorkerMemory(const abi::Module& module, const abi::Launch& launch)
      : bytes_(DType::u8, {abi::worker_alignment + module.worker_bytes +
                           (static_cast<Mode>(launch.mode) == Mode::persistent
                                ? 0
                                : launch.claim / module.lanes * module.batch_bytes)}),
        start_(bytes_.bytes().data()) {
    std::ranges::fill(bytes_.bytes(), std::byte{0});
    std::size_t space = bytes_.size();
    std::align(abi::worker_alignment, 1, start_, space);
  }

  [[nodiscard]] void* get() const { return start_; }

 private:
  Array bytes_;
  void* start_;
};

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
    run_.tally.rounds += tally.rounds;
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
    const WorkerMemory worker(module_, launch_);
    abi::Count budget = 16;
    for (bool more = true; more && !stopping_;) {
      const Clock::time_point began = Clock::now();
      const abi::Count finished_before = tally.finished;
      more = module_.advance(&launch_, worker.get(), budget, &tally);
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

CpuRun run_on_cpu(const abi::Module& module, abi::Launch launch, Mode mode, int threads,
                  const Progress& progress) {
  const abi::Count vectors = (launch.samples + module.lanes - 1) / module.lanes;
  threads = static_cast<int>(std::clamp<abi::Count>(vectors, 1, threads));
  abi::Count next_row = 0;
  launch.next_row = &next_row;
  launch.claim = rows_per_claim(module, vectors, mode, threads);
  launch.mode = static_cast<int>(mode);

  Team team(module, launch, progress);
  if (threads == 1) {
    team.work(1, true);
  } else {
#pragma omp parallel num_threads(threads)
    team.work(omp_get_num_threads(), omp_get_thread_num() == 0);
  }
  CpuRun run = team.outcome();
  if (mode == Mode::persistent) run.tally.rounds = 1;
  return run;
}

abi::Tally try_on_cpu(const abi::Module& module, abi::Launch launch, abi::Count budget) {
  abi::Count next_row = 0;
  launch.next_row = &next_row;
  launch.claim = (launch.samples + module.lanes - 1) / module.lanes * module.lanes;
  launch.mode = static_cast<int>(Mode::graph);
  abi::Tally tally{};
  module.advance(&launch, WorkerMemory(module, launch).get(), budget, &tally);
  return tally;
}

}  // namespace kernelc
