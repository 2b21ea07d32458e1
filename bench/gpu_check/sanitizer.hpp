#pragma once

#include <string>
#include <vector>

#include "bench/gpu_check/findings.hpp"

namespace kernelc::gpu_check {

/// Runs `command` under each of compute-sanitizer's tools that applies, if it is present and takes this GPU.
void run_sanitizer(const std::vector<std::string>& command, Findings& findings);

}  // namespace kernelc::gpu_check
