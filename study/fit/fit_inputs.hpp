#pragma once

#include "study/running/job.hpp"

namespace kernelc::study {

/// Adds a fit's bounds and its count of starts to the job's inputs.
void add_fit_inputs(Job& job);

[[nodiscard]] std::vector<const InputInfo*> fitted_inputs(const Description& model);
/// Keeps only the values of those.
[[nodiscard]] RunResult run_for_fitted(const Job& job, RunRequest request);
/// Empty if the run has no data for the input.
[[nodiscard]] std::string origin_of(const Ensemble& ensemble, const InputInfo* input);

/// Whether only a fit has this input.
[[nodiscard]] bool is_input_of_fit(std::string_view name);

}  // namespace kernelc::study
