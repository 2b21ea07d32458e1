// examples/lotka_volterra.dsl by hand. A sample's inputs are its four rates, and its result is the course.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/interpolant.hpp"

namespace kernelc::card {
namespace {

enum Species { prey, predators };
using State = Vector<2>;
constexpr double end_time = 10;
constexpr int times = 200;
constexpr double spacing = end_time / (times - 1);

Steps solve_one(const Vector<4>& rates, Vector<times>& course) {
  const auto slope = [rates](const State& y) -> State {
    const auto [birth, predation, death, growth] = rates;
    return {y[prey] * (birth - predation * y[predators]), y[predators] * (growth * y[prey] - death)};
  };
  Adaptive<Dopri5, 2, decltype(slope)> solver(slope, {1, 1}, end_time, {1e-8, 1e-8});
  int saved = 0;
  solver.run_to(end_time, [&](double h, const State& next, const auto& k) {
    const double reached = solver.t + h;
    if (saved * spacing >= reached) return;
    const Interpolant number(prey, h, solver.y, next, k);
    const double per_step = 1 / h;
    for (; saved * spacing < reached && saved < times; ++saved)
      course[saved] = number.at((saved * spacing - solver.t) * per_step);
  });
  course.back() = solver.y[prey];
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<4, times>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
