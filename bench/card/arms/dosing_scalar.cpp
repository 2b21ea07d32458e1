// examples/dosing.dsl by hand. A sample's inputs are weight, eta and lag; its results are profile, auc, cmax
// and tmax. Where kernelc takes side steps for saved values and peaks, this reads Dormand and Prince's
// cheaper interpolant of the fourth order, as one would by hand.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/tableaux.hpp"

namespace kernelc::card {
namespace {

enum Compartment { gut, central, tissue, auc };
using State = Vector<4>;
using Slopes = std::array<State, Dopri5::stages>;
constexpr int hours = 168;
constexpr int doses = 14;

/// The amount in the central compartment within a step, as a polynomial in the step's fraction.
class Interpolant {
 public:
  // Hairer, Nørsett and Wanner, Solving Ordinary Differential Equations I, section II.6.
  Interpolant(double h, const State& y, const State& next, const Slopes& k) {
    constexpr Vector<Dopri5::stages> weights = {-12715105075. / 11282082432,  0,
                                                87487479700. / 32700410799,   -10690763975. / 1880347072,
                                                701980252875. / 199316789632, -1453857185. / 822651844,
                                                69997945. / 29380423};
    const double rise = next[central] - y[central];
    const double first = h * k.front()[central];
    const double last = h * k.back()[central];
    const double bulge = advance({}, h, weights, k)[central];
    c_ = {y[central], first, 3 * rise - 2 * first - last + bulge, first + last - 2 * rise - 2 * bulge, bulge};
  }

  [[nodiscard]] double at(double s) const {
    return c_[0] + s * (c_[1] + s * (c_[2] + s * (c_[3] + s * c_[4])));
  }

  /// By Newton's method, for a step that starts rising and ends falling.
  [[nodiscard]] double summit() const {
    double s = c_[1] / (c_[1] - rate(1));
    for (int turn = 0; turn < 3; ++turn) s -= rate(s) / (2 * c_[2] + s * (6 * c_[3] + s * 12 * c_[4]));
    return s;
  }

 private:
  [[nodiscard]] double rate(double s) const {
    return c_[1] + s * (2 * c_[2] + s * (3 * c_[3] + s * 4 * c_[4]));
  }

  Vector<5> c_;
};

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
      const Interpolant amount(h, solver.y, next, k);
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
