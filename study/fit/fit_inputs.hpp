#pragma once

#include "study/running/batch_runner.hpp"
#include "study/running/job.hpp"

namespace kernelc::study {

/// Adds a fit's bounds and its count of starts to the job's inputs.
void add_fit_inputs(Job& job);

/// Throws `Error` if a sample of the batch failed because its start lies outside its bounds.
void require_starts_within_bounds(const Job& job, const Batch& batch, std::span<const Column> columns);

/// Whether only a fit has this input.
[[nodiscard]] bool is_input_of_fit(std::string_view name);

/// One row as a run with no fit: of a fit's job, it has the values that the fit found.
struct PlainSample : OneSample {
  PlainSample(const Job& job, const RunRequest& whole, std::int64_t row);

  Model model;
  RunResult fitted;
};

}  // namespace kernelc::study
