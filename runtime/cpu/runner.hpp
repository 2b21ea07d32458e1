#pragma once

#include <vector>

#include "module/description.hpp"
#include "runtime/cpu/team.hpp"
#include "runtime/cpu/thread_count.hpp"

namespace kernelc {

struct CpuRun {
  abi::Tally tally{};
  int threads = 1;
  Clock::time_point ended;
};

/// Runs one launch on the CPU, any number of times, with as many threads as are worth having.
///
/// Only the clock knows how long a sample's loops are. So a run starts on the calling thread and calls for
/// others once it has proved long, unless the earlier runs or its fixed work show that it will be.
class CpuRunner {
 public:
  /// `most_threads` is as in `RunRequest`.
  CpuRunner(const abi::Module& module, const Work& work, const abi::Launch& launch, Mode mode,
            int most_threads);
  CpuRunner(const CpuRunner&) = delete;
  CpuRunner& operator=(const CpuRunner&) = delete;

  [[nodiscard]] CpuRun run(const Progress& progress);
  /// From now on, row 0 draws as that sample.
  void draw_from(abi::Count first) { launch_.first = first; }

 private:
  [[nodiscard]] bool works_in_rounds() const { return static_cast<Mode>(launch_.mode) != Mode::persistent; }
  [[nodiscard]] abi::Count unclaimed_vectors() const;

  // `work` is the time that one thread would take for the rows that are still unclaimed.

  /// Goes on until the run ends or has proved long, and estimates the work that is left.
  Seconds start_alone(const Progress& progress, Clock::time_point& now);
  [[nodiscard]] int team_size(Seconds work);
  void divide_unclaimed_rows(int parts);
  /// Says how many threads took part.
  int finish(Seconds work, int threads, const Progress& progress);

  const abi::Module& module_;
  abi::Launch launch_;
  abi::Count vectors_;
  bool has_steps_;
  ThreadLimit most_threads_;
  abi::Count next_row_ = 0;  ///< while the calling thread is alone
  std::vector<Worker> workers_;
  std::vector<RowRange> ranges_;
  /// What the calling thread has been seen to get through between two looks at the clock.
  abi::Count first_budget_ = 1;
  RunHistory history_;
  bool was_abandoned_ = false;
};

}  // namespace kernelc
