#include "bench/kepler_orbit.hpp"

#include <cmath>
#include <numbers>

namespace kernelc::kepler {
namespace {

using std::numbers::pi;

/// Solves Kepler's equation, E - e sin E = M, for an M in [-pi, pi].
double eccentric_anomaly(double e, double mean_anomaly) {
  // The left side is convex on [0, pi], so from pi Newton's method descends until rounding stops it.
  double anomaly = pi;
  while (true) {
    const double residual = anomaly - e * std::sin(anomaly) - std::abs(mean_anomaly);
    const double next = anomaly - residual / (1 - e * std::cos(anomaly));
    if (!(next < anomaly)) return std::copysign(next, mean_anomaly);
    anomaly = next;
  }
}

void turn(double& x, double& y, double angle) {
  const double turned_x = std::cos(angle) * x - std::sin(angle) * y;
  y = std::sin(angle) * x + std::cos(angle) * y;
  x = turned_x;
}

}  // namespace

Vector3 position(const Orbit& orbit, double t) {
  const double anomaly = eccentric_anomaly(orbit.e, std::remainder(t, 2 * pi));
  double x = std::cos(anomaly) - orbit.e;
  double y = std::sqrt(1 - orbit.e * orbit.e) * std::sin(anomaly);
  double z = 0;
  turn(x, y, orbit.angle[0]);
  turn(y, z, orbit.angle[1]);
  turn(x, y, orbit.angle[2]);
  return {x, y, z};
}

double position_error(const Orbit& orbit, double t, const Vector3& r) {
  const Vector3 exact = position(orbit, t);
  double square = 0;
  for (std::size_t i = 0; i < r.size(); ++i) square += (r[i] - exact[i]) * (r[i] - exact[i]);
  return std::sqrt(square);
}

// The bound of eagle's RKF7(8) benchmark (raptor-eagle). Each step may err by the tolerance; an error in
// energy changes the period, and so becomes a drift along the orbit that grows with each revolution.
double error_bound(const Orbit& orbit, std::int64_t accepted) {
  constexpr double tolerance = 1e-10;
  constexpr double revolutions = end_time / (2 * pi);
  const double periapsis_speed = std::sqrt((1 + orbit.e) / (1 - orbit.e));
  const double step_error = tolerance * (1 + periapsis_speed);
  return static_cast<double>(accepted) * step_error * (1 + 6 * pi * revolutions * periapsis_speed);
}

}  // namespace kernelc::kepler
