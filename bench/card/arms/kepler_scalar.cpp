// examples/kepler.dsl as one would write it by hand: the same tableau, norm, controller and first step.

#include <algorithm>
#include <cmath>

#include "bench/card/arms/stages.hpp"

namespace kernelc::card {
namespace {

constexpr double tolerance = 1e-10;
constexpr double first_step = 1;
constexpr double end_time = 64;

// Fehlberg, NASA TR R-287 (1968).
constexpr int stages = 13;
using Weights = Vector<stages>;
constexpr std::array<Weights, stages> a = {{
    {},
    {2. / 27},
    {1. / 36, 1. / 12},
    {1. / 24, 0, 1. / 8},
    {5. / 12, 0, -25. / 16, 25. / 16},
    {1. / 20, 0, 0, 1. / 4, 1. / 5},
    {-25. / 108, 0, 0, 125. / 108, -65. / 27, 125. / 54},
    {31. / 300, 0, 0, 0, 61. / 225, -2. / 9, 13. / 900},
    {2, 0, 0, -53. / 6, 704. / 45, -107. / 9, 67. / 90, 3},
    {-91. / 108, 0, 0, 23. / 108, -976. / 135, 311. / 54, -19. / 60, 17. / 6, -1. / 12},
    {2383. / 4100, 0, 0, -341. / 164, 4496. / 1025, -301. / 82, 2133. / 4100, 45. / 82, 45. / 164, 18. / 41},
    {3. / 205, 0, 0, 0, 0, -6. / 41, -3. / 205, -3. / 41, 3. / 41, 6. / 41},
    {-1777. / 4100, 0, 0, -341. / 164, 4496. / 1025, -289. / 82, 2193. / 4100, 51. / 82, 33. / 164, 12. / 41,
     0, 1},
}};
constexpr Weights b = {0,       0,        0,        0, 0,         34. / 105, 9. / 35,
                       9. / 35, 9. / 280, 9. / 280, 0, 41. / 840, 41. / 840};
constexpr Weights b_minus_b_hat = {-41. / 840, 0, 0, 0, 0, 0, 0, 0, 0, 0, -41. / 840, 41. / 840, 41. / 840};

using State = Vector<6>;

[[gnu::always_inline]] inline State slope(const State& y) {
  const double r2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2];
  const double pull = -1 / (r2 * std::sqrt(r2));
  return {y[3], y[4], y[5], pull * y[0], pull * y[1], pull * y[2]};
}

double mixed_max(const State& error, const State& y0, const State& y1) {
  double largest = 0;
  for (std::size_t i = 0; i < error.size(); ++i) {
    const double scale = tolerance + tolerance * std::max(std::abs(y0[i]), std::abs(y1[i]));
    largest = std::max(largest, std::abs(error[i]) / scale);
  }
  return largest;
}

// The factor need only be right to 1e-5, so this too may take its power in single precision.
double plain_control(double error, bool accepted) {
  const double power = std::pow(static_cast<float>(error), accepted ? -1.F / 9 : -1.F / 8);
  return std::clamp(0.9 * power, 0.2, 5.0);
}

Steps solve_orbit(const State& start, State& end) {
  Steps steps;
  State y = start;
  double h = first_step;
  for (double t = 0; t < end_time;) {
    const bool is_last = h >= end_time - t;
    if (is_last) h = end_time - t;

    std::array<State, stages> k;
    k[0] = slope(y);
#pragma GCC unroll 12
    for (int stage = 1; stage < stages; ++stage) k[stage] = slope(advance(y, h, a[stage], k));
    const State next = advance(y, h, b, k);
    const double error = mixed_max(advance({}, h, b_minus_b_hat, k), y, next);

    const bool accepted = error <= 1;
    if (accepted) {
      y = next;
      t = is_last ? end_time : t + h;
    }
    ++(accepted ? steps.accepted : steps.rejected);
    h *= plain_control(error, accepted);
  }
  end = y;
  return steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<6, 6>(count, start, end, steps, threads, solve_orbit);
}

}  // namespace kernelc::card
