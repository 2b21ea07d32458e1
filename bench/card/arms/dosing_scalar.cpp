// examples/dosing.dsl by hand. A sample's inputs are weight, eta and lag; its results are profile, auc, cmax
// and tmax.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/interpolant.hpp"

namespace kernelc::card {
namespace {

enum Compartment { gut, central, tissue, auc };
using State = Vector<4>;
using Slopes = std::array<State, Dopri5::stages>;
constexpr int hours = 168;
constexpr int doses = 14;

Steps solve_one(const Vector<5>& input, Vector<hours + 4>& results) {
  const double size = input[0] / 70;
  const double clearance = 5 * std::pow(size, 0.75) * std::exp(input[1]);
  const double per_volume = 1 / (50 * size * std::exp(input[2]));
  const double absorption = 1.2 * std::exp(input[3]);
  const double lag = input[4];
  double infusion = 0;
  const auto slope = [=, &infusion](const State& y) -> State {
    const double conc = y[central] * per_volume;
    const double exchange = 8 * (conc - y[tissue] * 0.01);
    return {-absorption * y[gut], absorption * y[gut] + infusion - clearance * conc - exchange, exchange,
            conc};
  };
  Adaptive<Dopri5, 4, decltype(slope)> solver(slope, {}, hours, {1e-8, 1e-10});

  int hour = 0;
  double most = 0;
  double time_of_most = 0;
  const auto offer_peak = [&](double amount, double time) {
    if (amount <= most) return;
    most = amount;
    time_of_most = time;
  };
  const auto observe = [&](double h, const State& next, const Slopes& k) {
    const bool has_summit = k.front()[central] > 0 && k.back()[central] < 0;
    if (has_summit || hour < solver.t + h) {
      const Interpolant amount(central, h, solver.y, next, k);
      for (; hour < solver.t + h && hour < hours; ++hour)
        results[hour] = amount.at((hour - solver.t) / h) * per_volume;
      if (has_summit) {
        const double summit = amount.summit();
        offer_peak(amount.at(summit), solver.t + summit * h);
      }
    }
    offer_peak(next[central], solver.t + h);
  };

  constexpr Vector<4> stops = {72, 100, 100.1, hours};
  double dose = 100;
  for (std::size_t given = 0, passed = 0; passed < stops.size();) {
    const double dose_time = given < doses ? 12 * static_cast<double>(given) + lag : hours + 1;
    solver.run_to(std::min(dose_time, stops[passed]), observe);
    if (solver.t == dose_time) {
      solver.y[gut] += 0.8 * dose;
      ++given;
    }
    if (solver.t == 72 && solver.y[central] * per_volume > 0.8) dose = 50;
    infusion = 100 <= solver.t && solver.t < 100.1 ? 1000 : 0;
    if (solver.t == stops[passed]) ++passed;
  }
  results[hours] = solver.y[central] * per_volume;
  results[hours + 1] = solver.y[auc];
  results[hours + 2] = most * per_volume;
  results[hours + 3] = time_of_most;
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<5, hours + 4>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
