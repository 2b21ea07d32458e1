#pragma once

#include <string>

#include "bench/gpu_check/findings.hpp"

namespace kernelc::gpu_check {

enum class Effort {
  full,
  quick,
  least,  ///< only the cases of short spans, for a tool that slows every launch
};

/// Runs one example on the GPU in every mode and every case, and holds each run against the CPU's.
void check_example(const std::string& example, Effort effort, Findings& findings);

}  // namespace kernelc::gpu_check
