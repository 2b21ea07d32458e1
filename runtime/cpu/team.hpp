#pragma once

#include <optional>
#include <span>

#include "runtime/cpu/run_history.hpp"
#include "runtime/cpu/worker_memory.hpp"
#include "runtime/progress.hpp"

namespace kernelc {

/// One thread's part in a run. It has cache lines of its own.
struct alignas(128) Worker {
  void begin(abi::Count first_budget) {
    budget = first_budget;
    tally = {};
    busy = {};
    has_more = true;
  }

  /// Calls the module once, and fits the budget so that the next call lasts about `slice`. `now` is the time
  /// before, and then after.
  void advance(const abi::Module& module, const abi::Launch& launch, Seconds slice, Clock::time_point& now);

  /// Made by the thread that uses it. After an abandoned run it holds samples, and serves no other.
  std::optional<WorkerMemory> memory;
  abi::Count budget = 1;
  abi::Tally tally{};
  Seconds busy{};
  bool has_more = true;
};

/// Rows that threads claim from one counter. It has cache lines of its own.
struct alignas(128) RowRange {
  abi::Count next = 0;
  abi::Count end = 0;
};

/// Runs the rows of `ranges` with a thread for each worker, the first being the caller's. Each begins with
/// the range of its own number, and then helps with the others. Says how many threads OpenMP granted.
int finish_as_team(const abi::Module& module, const abi::Launch& launch, std::span<Worker> workers,
                   std::span<RowRange> ranges, const Progress& progress);

}  // namespace kernelc
