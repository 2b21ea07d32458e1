#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "tests/compiler/machine.hpp"

namespace kernelc::testing {

/// A random function `f(a, b, k)` of two reals and an int, as source and as C++ that shares nothing with the
/// compiler. It keeps to operations that IEEE 754 defines, so the two must agree exactly.
struct RandomProgram {
  std::string source;
  /// Nothing where the sample is `invalid`.
  std::function<std::optional<double>(double a, double b, std::int64_t k)> evaluate;
};

[[nodiscard]] RandomProgram generate_program(std::uint64_t seed);

/// Likewise a whole kernel, which also takes the `SharedArrays`.
struct RandomKernel {
  struct Sample {
    double a;
    double b;
    Int k;
    Int max_steps;
  };
  /// `early` is output before the main loop, and the others at the end.
  struct Outputs {
    Status status;
    double early;
    double total;
    Int count;
  };

  std::string source;
  std::function<Outputs(const Sample&, const SharedArrays&)> evaluate;
};

[[nodiscard]] RandomKernel generate_kernel(std::uint64_t seed);

}  // namespace kernelc::testing
