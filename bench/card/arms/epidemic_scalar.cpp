// bench/card/epidemic.dsl by hand. A sample's inputs are reproduction and alarm; its results are weekly,
// worst, closures and susceptible.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/interpolant.hpp"

namespace kernelc::card {
namespace {

enum Group { susceptible, exposed, infectious };
using State = Vector<3>;
constexpr int weeks = 52;
constexpr double end_time = 7 * weeks;

Steps solve_one(const Vector<2>& input, Vector<weeks + 4>& results) {
  const double open_rate = input[0] / 5;
  const double alarm = input[1];
  double rate = open_rate;
  const auto slope = [&rate](const State& y) -> State {
    const double infections = rate * y[susceptible] * y[infectious];
    const double onsets = y[exposed] * (1. / 3);
    return {-infections, infections - onsets, onsets - y[infectious] * 0.2};
  };
  Adaptive<Dopri5, 3, decltype(slope)> solver(slope, {0.9999, 1e-4, 0}, end_time, {1e-8, 1e-11});

  int week = 0;
  int closures = 0;
  bool is_closed = false;
  double worst = 0;
  const auto fires = [&](double h, const State& next, const auto& k) {
    const double level = is_closed ? alarm / 4 : alarm;
    const bool crosses = is_closed ? next[infectious] < level : next[infectious] > level;
    const bool has_summit = k.front()[infectious] > 0 && k.back()[infectious] < 0;
    if (!crosses && !has_summit && 7 * week >= solver.t + h) return false;
    const Interpolant share(infectious, h, solver.y, next, k);
    const double s = crosses ? share.crossing(level) : 1;
    for (; 7 * week < solver.t + s * h && week < weeks; ++week)
      results[week] = share.at((7 * week - solver.t) / h);
    if (has_summit) worst = std::max(worst, share.at(std::min(share.summit(), s)));
    if (!crosses) return false;
    solver.y = {Interpolant(susceptible, h, solver.y, next, k).at(s),
                Interpolant(exposed, h, solver.y, next, k).at(s), level};
    solver.t += s * h;
    is_closed = !is_closed;
    closures += is_closed ? 1 : 0;
    rate = is_closed ? 0.25 * open_rate : open_rate;
    return true;
  };
  while (solver.t < end_time) solver.run_until(end_time, fires);
  results[weeks] = solver.y[infectious];
  results[weeks + 1] = std::max(worst, solver.y[infectious]);
  results[weeks + 2] = closures;
  results[weeks + 3] = solver.y[susceptible];
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<2, weeks + 4>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
