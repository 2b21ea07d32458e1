#pragma once

#include <optional>
#include <string>

#include "bench/gpu_check/example_checks.hpp"

namespace kernelc::gpu_check {

/// That of the sum of one result, by one input.
struct CheckedGradient {
  std::string result;
  std::string input;
};

/// Only some examples have one.
[[nodiscard]] std::optional<CheckedGradient> checked_gradient_of(const std::string& example);

/// Takes it on the GPU in every mode, and holds each against the CPU's.
void check_gradient(const std::string& example, Effort effort, Findings& findings);

}  // namespace kernelc::gpu_check
