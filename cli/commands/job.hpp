#pragma once

#include "cli/commands/commands.hpp"
#include "study/mpi/ranks.hpp"
#include "study/running/run_record.hpp"

namespace kernelc::cli {

/// A run's model and inputs, ready to run any of its rows.
struct Job {
  /// `like` is a run whose hardware this one must use. Only the process that leads prints warnings.
  Job(RunCommand given, const std::optional<RunRecord>& like, const Ranks* ranks, Progress progress = {});

  [[nodiscard]] RunRecord record() const { return record_run(model, ensemble, request, runner); }

  RunCommand command;
  Model model;
  Ensemble ensemble;
  RunRequest request;  ///< without the inputs or progress
  BatchRunner runner;
};

}  // namespace kernelc::cli
