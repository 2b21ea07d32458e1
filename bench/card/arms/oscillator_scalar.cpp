// examples/oscillator.dsl by hand. A sample's inputs are omega and its duration.

#include <algorithm>

#include "bench/card/arms/native.hpp"

namespace kernelc::card {
namespace {

Steps solve_one(const Vector<2>& input, Vector<2>& end) {
  constexpr double dt = 1e-3;
  const auto [omega, duration] = input;
  const double pull = -omega * omega;
  Steps steps;
  double x = 1;
  double v = 0;
  for (double t = 0; t < duration;) {
    const double next = std::min(++steps.accepted * dt, duration);
    const double h = next - t;
    const double a1 = pull * x;
    const double v2 = v + h / 2 * a1;
    const double a2 = pull * (x + h / 2 * v);
    const double v3 = v + h / 2 * a2;
    const double a3 = pull * (x + h / 2 * v2);
    const double v4 = v + h * a3;
    const double a4 = pull * (x + h * v3);
    x += h * (1. / 6) * (v + 2 * v2 + 2 * v3 + v4);
    v += h * (1. / 6) * (a1 + 2 * a2 + 2 * a3 + a4);
    t = next;
  }
  end = {x, v};
  return steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<2, 2>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
