#pragma once

#include <string_view>

/// Bodies of stiff models with 50 states or more. Each is forced so that y[i] = w[i] * (2 + cos(t)), and
/// gives the largest relative `error` against that.
namespace kernelc::testing {

inline constexpr std::string_view stiff_keys = "method = rodas4; t1 = 3; rtol = 1e-7";

/// A ring that diffuses, drifts and reacts. The corners of its matrix fill in.
inline constexpr std::string_view banded_model = R"(
  param rate = uniform(5e3, 2e4)
  let w = [1 + i / 50 for i in 0..50]
  state y = 3 * w
  let d = y - w * (2 + cos(t))
  y' = [rate * (2 * d[(i + 49) % 50] - 3 * d[i] + d[(i + 1) % 50]) - d[i] * y[i] for i in 0..50] - w * sin(t)
  output error = max(abs(y / (w * (2 + cos(t))) - 1)))";

/// Every state acts on every other, through a matrix that is not symmetric.
inline constexpr std::string_view dense_model = R"(
  param rate = uniform(5e3, 2e4)
  let w = [1 + i / 50 for i in 0..50]
  let m = [[1 / (1 + i + 2 * j) for j in 0..50] for i in 0..50]
  state y = 3 * w
  let d = y - w * (2 + cos(t))
  y' = -rate * (m @ d + d) - d * y - w * sin(t)
  output error = max(abs(y / (w * (2 + cos(t))) - 1)))";

/// An 8 by 8 torus. Its matrix is sparse, but fills in so far that it is factored by loops.
inline constexpr std::string_view grid_model = R"(
  param rate = uniform(5e3, 2e4)
  let w = [1 + i / 50 for i in 0..64]
  state y = 3 * w
  let d = y - w * (2 + cos(t))
  y' = [rate * (2 * d[(i + 1) % 64] + d[(i + 8) % 64] + d[(i + 56) % 64] - 4 * d[i]) for i in 0..64] -
       d * y - w * sin(t)
  output error = max(abs(y / (w * (2 + cos(t))) - 1)))";

}  // namespace kernelc::testing
