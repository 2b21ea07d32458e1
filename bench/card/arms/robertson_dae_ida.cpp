// bench/card/robertson_dae.dsl by IDA. A sample's inputs are its three rates.

#include "bench/card/arms/ida.hpp"

namespace kernelc::card {
namespace {

struct Robertson {
  static constexpr int size = 3;
  static constexpr int differential = 2;
  using State = Vector<size>;
  static constexpr double end_time = 1e5;
  static constexpr State start = {1, 0, 0};
  static constexpr State floors = {1e-3, 1e-8, 1e-3};

  Vector<3> k;

  [[nodiscard]] State first_slope() const { return {-k[0], k[0], 0}; }

  [[nodiscard]] State residuals(double /*t*/, const State& y, const State& slope) const {
    const auto [a, b, c] = y;
    const double decay = k[0] * a - k[2] * b * c;
    return {-decay - slope[0], decay - k[1] * b * b - slope[1], a + b + c - 1};
  }

  [[nodiscard]] std::array<State, size> jacobian(const State& y, double slope_by_y) const {
    const auto [a, b, c] = y;
    return {{{-k[0] - slope_by_y, k[2] * c, k[2] * b},
             {k[0], -k[2] * c - 2 * k[1] * b - slope_by_y, -k[2] * b},
             {1, 1, 1}}};
  }
};

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double tolerance, int threads) {
  solve_by_ida<Robertson, 3>(count, start, end, steps, tolerance, threads);
}

}  // namespace kernelc::card
