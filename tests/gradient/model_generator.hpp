#pragma once

#include <cstdint>
#include <string>

namespace kernelc::testing {

/// A model of the params `a`, `b` and `c`, each near 1, whose states stay bounded.
struct RandomModel {
  /// Its last output is `score`, a scalar that follows from all else that it gives.
  std::string body;
  std::string keys;
};

/// Consecutive seeds go through events, switches, stiffness, noise, delays and constraints in turn.
[[nodiscard]] RandomModel generate_model(std::uint64_t seed);

}  // namespace kernelc::testing
