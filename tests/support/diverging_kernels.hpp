#pragma once

#include <array>
#include <cmath>

#include "tests/support/models.hpp"

namespace kernelc::testing {

/// The first has steps, and the others none. Some samples of the first two fail, and the last needs tables
/// and shared work.
inline constexpr std::array diverging_kernels = {
    R"(kernel walk {
      array weights[n]
      param scale = 1.5
      param start: int = int(uniform(0, 45))
      var i: int = start
      var z: complex = 1
      while i % 19 != 0 {
        z = z * (scale * 0.5 + 0.25i) + weights[i]
        i += 1
      }
      output sum = z
      output last = i
    })",
    R"(kernel search {
      array weights[n]
      param scale = 1.5
      param limit: int = int(uniform(0, 45))
      param wanted = uniform(0, 40)
      var total = 0
      for j in 0..limit {
        if weights[j] < 0.2 { continue }
        total += sqrt(scale) * weights[j]
        if total > wanted { break }
      }
      output reached = total
    })",
    R"(kernel tables {
      array weights[n]
      param scale = 1.5
      param x = uniform(-5, 45)
      output periodic = spline(weights, [x], 3) * exp(sin(scale))
      output squares = spline(weights^2, [x], 2)
      output monotone = pchip(x / 10, weights, weights^3) / sum(weights)
    })",
};

/// Gives any of `diverging_kernels` its array, which increases.
inline Request& with_weights(Request& request) {
  std::vector<double> weights;
  for (int i = 0; i < 40; ++i) weights.push_back(0.1 * i + 0.04 * std::sin(i));
  return request.each("weights", weights);
}

}  // namespace kernelc::testing
