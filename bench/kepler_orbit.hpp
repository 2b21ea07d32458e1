#pragma once

#include <array>
#include <cstdint>

/// The exact solution of examples/kepler.dsl, which tests and benchmarks hold their results against.
namespace kernelc::kepler {

using Vector3 = std::array<double, 3>;

/// The model's `t1`.
inline constexpr double end_time = 64;

/// An ellipse with semi-major axis 1 and period 2 pi, at periapsis when t = 0.
struct Orbit {
  double e;       ///< eccentricity, in [0, 1)
  Vector3 angle;  ///< turns about the z axis, then the x axis, then the z axis
};

[[nodiscard]] Vector3 position(const Orbit& orbit, double t);

/// The distance from `r` to the true position at `t`.
[[nodiscard]] double position_error(const Orbit& orbit, double t, const Vector3& r);

/// The most that `position_error` may be at `end_time`, after `accepted` steps at the model's tolerance.
[[nodiscard]] double error_bound(const Orbit& orbit, std::int64_t accepted);

}  // namespace kernelc::kepler
