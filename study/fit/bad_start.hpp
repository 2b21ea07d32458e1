#pragma once

#include "study/running/batch_runner.hpp"
#include "study/running/job.hpp"

namespace kernelc::study {

/// Throws `Error` if a sample of the batch failed because its start lies outside its bounds.
void require_starts_within_bounds(const Job& job, const Batch& batch, std::span<const Column> columns);

}  // namespace kernelc::study
