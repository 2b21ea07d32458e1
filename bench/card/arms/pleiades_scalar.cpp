// examples/pleiades.dsl by hand. A sample's inputs are the stars' positions, then their velocities.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/tableaux.hpp"

namespace kernelc::card {
namespace {

constexpr std::size_t stars = 7;
constexpr std::size_t coordinates = 2 * stars;
constexpr Vector<stars> mass = {1, 2, 3, 4, 5, 6, 7};
using State = Vector<2 * coordinates>;

struct Gravity {
  State operator()(const State& y) const {
    State rate = {};
    std::copy(y.begin() + coordinates, y.end(), rate.begin());
    double* const acceleration = rate.data() + coordinates;
#pragma GCC unroll 7
    for (std::size_t i = 0; i < stars; ++i) {
#pragma GCC unroll 6
      for (std::size_t j = i + 1; j < stars; ++j) {
        const Vector<2> apart = {y[2 * j] - y[2 * i], y[2 * j + 1] - y[2 * i + 1]};
        const double r2 = apart[0] * apart[0] + apart[1] * apart[1];
        const double pull = 1 / (r2 * std::sqrt(r2));
        for (std::size_t axis = 0; axis < 2; ++axis) {
          acceleration[2 * i + axis] += mass[j] * (pull * apart[axis]);
          acceleration[2 * j + axis] -= mass[i] * (pull * apart[axis]);
        }
      }
    }
    return rate;
  }
};

Steps solve_one(const State& start, State& end) {
  Adaptive<Dop853, 2 * coordinates, Gravity> solver({}, start, 3, {1e-8, 1e-8});
  solver.run_to(3);
  end = solver.y;
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<28, 28>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
