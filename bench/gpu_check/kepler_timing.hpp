#pragma once

#include <cstdint>

#include "bench/gpu_check/findings.hpp"

namespace kernelc::gpu_check {

/// Times one batch of orbits in each mode, as `auto` would run it, and in the plain kernel, and prints the
/// medians. Under the stand-in each runs once and is checked, and no time is kept.
void time_kepler(const cuda::Gpu& gpu, const Model& kepler, std::int64_t orbits, Findings& findings);

}  // namespace kernelc::gpu_check
