// bench/card/untuned.dsl by hand. A sample's inputs are feed_time, activity and transfer; its results are
// trace, hottest, valve and charged.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/interpolant.hpp"

namespace kernelc::card {
namespace {

enum Quantity { volume, charged, fed, temperature, jacket };
using State = Vector<5>;
constexpr int readings = 60;
constexpr double end_time = 10;
constexpr double interval = end_time / readings;
constexpr double heating_time = 6;
constexpr double trip_level = 345;

Steps solve_one(const Vector<3>& input, Vector<readings + 4>& results) {
  const double feed_time = input[0];
  const double activity = input[1];
  const double transfer = input[2];
  double flow = 0.5 / feed_time;
  double coolant = 315;
  const auto slope = [=, &flow, &coolant](const State& y) -> State {
    const double per_volume = 1 / y[volume];
    const double reaction =
        std::exp(25 - 8000 / y[temperature]) * (activity * y[charged] * y[fed] * per_volume);
    const double cooling = transfer * (y[temperature] - y[jacket]);
    return {flow, -reaction, 8 * flow - reaction,
            (30 * reaction - cooling + flow * (298 - y[temperature])) * per_volume,
            10 * (coolant - y[jacket]) + 4 * cooling};
  };
  Adaptive<Dopri5, 5, decltype(slope)> solver(slope, {1, 4, 0, 320, 320}, end_time, {1e-8, 1e-10});

  int reading = 0;
  bool is_open = true;
  double hottest = solver.y[temperature];
  const auto fires = [&](double h, const State& next, const auto& k) {
    const bool trips = is_open && next[temperature] > trip_level;
    const bool has_summit = k.front()[temperature] > 0 && k.back()[temperature] < 0;
    hottest = std::max(hottest, trips ? trip_level : next[temperature]);
    if (!trips && !has_summit && interval * reading >= solver.t + h) return false;
    const Interpolant kelvin(temperature, h, solver.y, next, k);
    const double s = trips ? kelvin.crossing(trip_level) : 1;
    for (; interval * reading < solver.t + s * h && reading < readings; ++reading)
      results[reading] = kelvin.at((interval * reading - solver.t) / h);
    if (has_summit) hottest = std::max(hottest, kelvin.at(std::min(kelvin.summit(), s)));
    if (!trips) return false;
    const auto at_trip = [&](Quantity quantity) { return Interpolant(quantity, h, solver.y, next, k).at(s); };
    solver.y = {at_trip(volume), at_trip(charged), at_trip(fed), trip_level, at_trip(jacket)};
    solver.t += s * h;
    is_open = false;
    flow = 0;
    return true;
  };
  for (const double stop : {feed_time, heating_time, end_time}) {
    while (solver.t < stop) solver.run_until(stop, fires);
    flow = 0;
    if (stop == heating_time) coolant = 335;
  }
  results[readings] = solver.y[temperature];
  results[readings + 1] = hottest;
  results[readings + 2] = is_open ? 1 : 0;
  results[readings + 3] = solver.y[charged];
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<3, readings + 4>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
