// examples/izhikevich.dsl by hand. A sample's input is the current; its results are spikes, last_spike and u.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/interpolant.hpp"

namespace kernelc::card {
namespace {

enum Element { v, u };
using State = Vector<2>;
constexpr double end_time = 250;
constexpr double threshold = 30;

Steps solve_one(const Vector<1>& input, Vector<3>& results) {
  const auto slope = [drive = 140 + input[0]](const State& y) -> State {
    return {(0.04 * y[v] + 5) * y[v] + (drive - y[u]), 0.02 * (0.2 * y[v] - y[u])};
  };
  Adaptive<Dopri5, 2, decltype(slope)> solver(slope, {-65, -13}, end_time, {1e-8, 1e-8});
  int spikes = 0;
  double last_spike = NAN;
  const auto fires = [&](double h, const State& next, const auto& k) {
    if (next[v] < threshold) return false;
    const double s = Interpolant(v, h, solver.y, next, k).crossing(threshold);
    solver.y = {-65, Interpolant(u, h, solver.y, next, k).at(s) + 8};
    solver.t += s * h;
    last_spike = solver.t;
    ++spikes;
    return true;
  };
  while (solver.t < end_time) solver.run_until(end_time, fires);
  results = {static_cast<double>(spikes), last_spike, solver.y[u]};
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<1, 3>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
