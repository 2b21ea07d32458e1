// examples/lorenz.dsl by hand. A sample's input is rho.

#include "bench/card/arms/adaptive.hpp"
#include "bench/card/arms/tableaux.hpp"

namespace kernelc::card {
namespace {

Steps solve_one(const Vector<1>& input, Vector<3>& end) {
  const auto slope = [rho = input[0]](const Vector<3>& state) -> Vector<3> {
    const auto [x, y, z] = state;
    return {10 * (y - x), x * (rho - z) - y, x * y - 8. / 3 * z};
  };
  Adaptive<Tsit5, 3, decltype(slope)> solver(slope, {1, 0, 0}, 1, {1e-8, 1e-8});
  solver.run_to(1);
  end = solver.y;
  return solver.steps;
}

}  // namespace

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double, int threads) {
  solve_each<1, 3>(count, start, end, steps, threads, solve_one);
}

}  // namespace kernelc::card
