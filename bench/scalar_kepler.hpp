#pragma once

#include <array>
#include <cstdint>

namespace kernelc::kepler {

/// Position, then velocity.
using State = std::array<double, 6>;

struct Solution {
  State state;
  std::int64_t accepted = 0;
  std::int64_t rejected = 0;
};

/// examples/kepler.dsl as one would write it by hand in C++, for one orbit: the same tableau, norm,
/// controller and first step.
[[nodiscard]] Solution solve_scalar(const State& start);

/// Which compiler built it.
[[nodiscard]] const char* scalar_compiler();

}  // namespace kernelc::kepler
