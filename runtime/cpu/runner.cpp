#include "runtime/cpu/runner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "runtime/cost_model.hpp"
#include "support/free_memory.hpp"

namespace kernelc {
namespace {

/// Taking the counter from another core.
constexpr Seconds claiming_time = std::chrono::nanoseconds(100);

abi::Count divide_up(abi::Count total, abi::Count parts) { return (total + parts - 1) / parts; }

// A claim in the modes that work in rounds: large enough to compact, and small enough to stay in cache.
abi::Count vectors_per_batch(const abi::Module& module, abi::Count vectors, int threads) {
  constexpr abi::Count batch_bytes = 512 << 10;
  constexpr abi::Count least_vectors = 4;
  return std::clamp<abi::Count>(divide_up(vectors, threads), 1,
                                std::max(least_vectors, batch_bytes / module.batch_bytes));
}

// A thread loses time at each claim, and waits half a claim for the others at the end. This makes the sum
// least.
abi::Count vectors_per_claim(abi::Count vectors, Seconds work, int threads) {
  const auto claims_each = static_cast<abi::Count>(std::sqrt(work / threads / (2 * claiming_time)));
  return std::max<abi::Count>(1, divide_up(vectors, threads * std::max<abi::Count>(1, claims_each)));
}

// A power of two, since a larger team than any before needs all its threads anew.
abi::Count threads_worth_having(Seconds work) {
  return static_cast<abi::Count>(std::bit_floor(static_cast<std::uint64_t>(2 * work / worth_sharing)));
}

}  // namespace

CpuRunner::CpuRunner(const abi::Module& module, const Work& work, const abi::Launch& launch, Mode mode,
                     int most_threads)
    : module_(module),
      launch_(launch),
      vectors_(divide_up(launch.samples, module.lanes)),
      has_steps_(has_steps(work)),
      most_threads_(most_threads),
      workers_(1),
      history_(
          Seconds(cpu_seconds({.samples = static_cast<double>(launch.samples), .work = work, .mean_steps = 1},
                              module.lanes, 1))) {
  launch_.next_row = &next_row_;
  launch_.mode = static_cast<int>(has_steps_ && module.batch_bytes > 0 ? mode : Mode::persistent);
  if (works_in_rounds())
    launch_.claim = module.lanes * vectors_per_batch(module, vectors_, most_threads_.get());
  workers_[0].memory.emplace(module, launch_);
}

CpuRun CpuRunner::run(const Progress& progress) {
  if (std::exchange(was_abandoned_, true)) {
    for (Worker& worker : workers_) worker.memory.reset();
  }
  next_row_ = 0;
  workers_[0].begin(first_budget_);

  const Clock::time_point began = Clock::now();
  CpuRun run{.ended = began};
  const Seconds worth_a_team = history_.least_work_for_a_team(began);
  Seconds work = history_.expected_work();
  if (work < worth_a_team || most_threads_.if_known() == 1 || vectors_ <= 1)
    work = start_alone(progress, run.ended);
  if (workers_[0].has_more) {
    run.threads = finish(work, work >= worth_a_team ? team_size(work) : 1, progress);
    run.ended = Clock::now();
  }

  Seconds busy{};
  for (const Worker& worker : std::span(workers_).first(run.threads)) {
    busy += worker.busy;
    run.tally.finished += worker.tally.finished;
    run.tally.steps += worker.tally.steps;
    run.tally.rounds += worker.tally.rounds;
    run.tally.lane_steps += worker.tally.lane_steps;
  }
  if (!works_in_rounds()) run.tally.rounds = 1;
  history_.record(began, run.ended, busy, run.threads);
  was_abandoned_ = false;
  return run;
}

Seconds CpuRunner::start_alone(const Progress& progress, Clock::time_point& now) {
  Worker& worker = workers_[0];
  while (worker.has_more && worker.busy < worth_waking) {
    // No more than it is about to start, so that the rest is still there for a team.
    if (!works_in_rounds()) launch_.claim = module_.lanes * (has_steps_ ? 1 : worker.budget);
    worker.advance(module_, launch_, worth_waking / 2, now);
    if (progress) progress(worker.tally.finished, launch_.samples);
  }
  first_budget_ = worker.budget;
  if (unclaimed_vectors() == 0) return {};
  // However few rows are left, they may be the slow ones.
  const abi::Count claimed = std::max<abi::Count>(1, vectors_ - unclaimed_vectors());
  return worker.busy * std::max(claimed, unclaimed_vectors()) / claimed;
}

abi::Count CpuRunner::unclaimed_vectors() const {
  return std::max<abi::Count>(0, vectors_ - next_row_ / module_.lanes);
}

int CpuRunner::team_size(Seconds work) {
  const abi::Count with_rows = std::min(vectors_, unclaimed_vectors() + 1);
  const auto wanted = std::min<abi::Count>({most_threads_.get(), with_rows, threads_worth_having(work)});
  const auto bytes_each = static_cast<double>(WorkerMemory::bytes_for(module_, launch_));
  if (static_cast<double>(wanted - std::ssize(workers_)) * bytes_each < least_bytes_weighed)
    return static_cast<int>(wanted);
  // Half is left for the results, which are not yet written.
  const double affordable = static_cast<double>(workers_.size()) + free_memory() / 2 / bytes_each;
  return static_cast<int>(std::min(static_cast<double>(wanted), affordable));
}

void CpuRunner::divide_unclaimed_rows(int parts) {
  const abi::Count rows_each = module_.lanes * divide_up(unclaimed_vectors(), parts);
  ranges_.resize(parts);
  abi::Count first = next_row_;
  for (RowRange& range : ranges_) {
    range = {first, std::min(first + rows_each, launch_.samples)};
    first += rows_each;
  }
}

int CpuRunner::finish(Seconds work, int threads, const Progress& progress) {
  if (!works_in_rounds())
    launch_.claim = module_.lanes * vectors_per_claim(unclaimed_vectors(), work, threads);
  if (std::ssize(workers_) < threads) workers_.resize(threads);
  const std::span team = std::span(workers_).first(threads);
  for (Worker& worker : team.subspan(1)) worker.begin(first_budget_);
  // A range for each thread keeps its rows in its core's cache from run to run. But samples with steps would
  // leave lanes idle at the end of each range.
  divide_unclaimed_rows(has_steps_ ? 1 : threads);
  return finish_as_team(module_, launch_, team, ranges_, progress);
}

}  // namespace kernelc
