// examples/amplifier.dsl by IDA, in the same unknowns: `across`, `base` and `out`. A sample's input is its
// amplitude.

#include <cmath>
#include <numbers>

#include "bench/card/arms/ida.hpp"

namespace kernelc::card {
namespace {

constexpr double supply = 6;
constexpr double per_load = 1.0 / 9000;
constexpr double per_source = 1.0 / 1000;
constexpr Vector<5> capacity = {1e-6, 2e-6, 3e-6, 4e-6, 5e-6};
constexpr double gain = 0.99;
constexpr double saturation = 1e-6;
constexpr double per_thermal = 1 / 0.026;

struct Amplifier {
  static constexpr int size = 8;
  static constexpr int differential = capacity.size();
  using State = Vector<size>;
  static constexpr double end_time = 0.2;
  static constexpr State start = {-3, 3, 3, 3, 6, 3, 3, 0};
  static constexpr State floors = {1, 1, 1, 1, 1, 1, 1, 1};

  Vector<1> amplitude;

  static Vector<2> diodes(const State& y) {
    return {saturation * std::exp((y[5] - y[1]) * per_thermal),
            saturation * std::exp((y[6] - y[3]) * per_thermal)};
  }

  /// Only the emitters' capacitors carry a current. IDA needs no slopes of the algebraic unknowns.
  static State first_slope() {
    return {0, -start[1] * per_load / capacity[1], 0, -start[3] * per_load / capacity[3], 0, 0, 0, 0};
  }

  [[nodiscard]] State residuals(double t, const State& y, const State& slope) const {
    const Vector<2> diode = diodes(y);
    const double first = diode[0] - saturation;
    const double second = diode[1] - saturation;
    State result = {(amplitude[0] * std::sin(200 * std::numbers::pi * t) - y[5] - y[0]) * per_source,
                    first - y[1] * per_load, (supply - y[6] - y[2]) * per_load - gain * first,
                    second - y[3] * per_load, (supply - y[7] - y[4]) * per_load - gain * second};
    result[5] = result[0] + (supply - 2 * y[5]) * per_load - (1 - gain) * first;
    result[6] = result[2] + (supply - 2 * y[6]) * per_load - (1 - gain) * second;
    result[7] = result[4] - y[7] * per_load;
    for (int i = 0; i < differential; ++i) result[i] -= capacity[i] * slope[i];
    return result;
  }

  static std::array<State, size> jacobian(const State& y, double slope_by_y) {
    const Vector<2> diode = diodes(y);
    const double p = diode[0] * per_thermal;
    const double q = diode[1] * per_thermal;
    const double g = per_load;
    std::array<State, size> rows = {{
        {-per_source, 0, 0, 0, 0, -per_source, 0, 0},
        {0, -p - g, 0, 0, 0, p, 0, 0},
        {0, gain * p, -g, 0, 0, -gain * p, -g, 0},
        {0, 0, 0, -q - g, 0, 0, q, 0},
        {0, 0, 0, gain * q, -g, 0, -gain * q, -g},
        {-per_source, (1 - gain) * p, 0, 0, 0, -per_source - 2 * g - (1 - gain) * p, 0, 0},
        {0, gain * p, -g, (1 - gain) * q, 0, -gain * p, -3 * g - (1 - gain) * q, 0},
        {0, 0, 0, gain * q, -g, 0, -gain * q, -2 * g},
    }};
    for (int i = 0; i < differential; ++i) rows[i][i] -= capacity[i] * slope_by_y;
    return rows;
  }
};

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double tolerance, int threads) {
  solve_by_ida<Amplifier, 1>(count, start, end, steps, tolerance, threads);
}

}  // namespace kernelc::card
