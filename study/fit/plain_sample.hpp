#pragma once

#include "study/running/batch_runner.hpp"
#include "study/running/job.hpp"

namespace kernelc::study {

/// One row as a run with no fit: of a fit's job, it has the values that the fit found.
struct PlainSample : OneSample {
  PlainSample(const Job& job, const RunRequest& whole, std::int64_t row);

  Model model;
  RunResult fitted;
};

}  // namespace kernelc::study
