#include "runtime/cpu/team.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "runtime/cpu/parallel.hpp"

namespace kernelc {
namespace {

/// How long a thread stays in the module before it looks up to report progress or to stop.
constexpr auto team_slice = std::chrono::milliseconds(5);

class Team {
 public:
  Team(const abi::Module& module, const abi::Launch& launch, std::span<RowRange> ranges,
       const Progress& progress, std::int64_t finished)
      : module_(module), launch_(launch), ranges_(ranges), progress_(progress), finished_(finished) {}

  void work(Worker& worker, int thread, int team_size) noexcept {
    const bool is_leader = thread == 0;
    guarded([&] {
      for (std::size_t turn = 0; turn < ranges_.size(); ++turn) {
        RowRange& range = ranges_[(thread + turn) % ranges_.size()];
        // The leader may come with samples under way.
        if (turn == 0 || std::atomic_ref(range.next).load(std::memory_order_relaxed) < range.end)
          advance_until_done(worker, range, is_leader);
      }
    });
    if (progress_) report_until_all_are_done(team_size, is_leader);
    if (is_leader) size_ = team_size;
  }

  [[nodiscard]] int outcome() const {
    if (failure_) std::rethrow_exception(failure_);
    return size_;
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

  void advance_until_done(Worker& worker, RowRange& range, bool is_leader) {
    abi::Launch launch = launch_;
    launch.next_row = &range.next;
    launch.samples = range.end;
    worker.has_more = true;
    for (Clock::time_point now = Clock::now(); worker.has_more && !stopping_;) {
      const abi::Count finished_before = worker.tally.finished;
      worker.advance(module_, launch, team_slice, now);
      if (!progress_) continue;
      finished_ += worker.tally.finished - finished_before;
      if (is_leader) report();
    }
  }

  void report_until_all_are_done(int team_size, bool is_leader) {
    std::unique_lock lock(mutex_);
    ++done_;
    one_is_done_.notify_one();
    if (!is_leader) return;
    lock.unlock();
    // The others mostly end at once, and to sleep would cost a short run more than its work.
    for (const auto until = Clock::now() + worth_waking; done_ != team_size && Clock::now() < until;)
      continue;
    lock.lock();
    while (!one_is_done_.wait_for(lock, team_slice, [&] { return done_ == team_size; })) {
      lock.unlock();
      guarded([&] { report(); });
      lock.lock();
    }
  }

  const abi::Module& module_;
  const abi::Launch& launch_;
  std::span<RowRange> ranges_;
  const Progress& progress_;
  std::atomic<std::int64_t> finished_;
  std::atomic<bool> stopping_ = false;
  std::exception_ptr failure_;
  std::mutex mutex_;
  std::condition_variable one_is_done_;
  std::atomic<int> done_ = 0;
  int size_ = 1;
};

}  // namespace

void Worker::advance(const abi::Module& module, const abi::Launch& launch, Seconds slice,
                     Clock::time_point& now) {
  constexpr double fastest_growth = 8;
  if (!memory) {
    memory.emplace(module, launch);
    now = Clock::now();
  }
  const Clock::time_point began = now;
  has_more = module.advance(&launch, memory->get(), budget, &tally);
  now = Clock::now();
  busy += now - began;
  if (!has_more) return;
  const double growth = std::min(fastest_growth, slice / (now - began));
  budget = std::max<abi::Count>(1, std::llround(growth * static_cast<double>(budget)));
}

int finish_as_team(const abi::Module& module, const abi::Launch& launch, std::span<Worker> workers,
                   std::span<RowRange> ranges, const Progress& progress) {
  Team team(module, launch, ranges, progress, workers[0].tally.finished);
  const auto work = [&](int thread, int team_size) { team.work(workers[thread], thread, team_size); };
  in_parallel(static_cast<int>(workers.size()), std::cref(work));
  return team.outcome();
}

}  // namespace kernelc
