// Boost.odeint's Fehlberg 7(8), which has a norm and a controller of its own. A fixed-size state keeps it off
// the heap.

#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <cmath>

#include "bench/card/arms/native.hpp"

namespace kernelc::card {

void solve(std::int64_t count, const void* start, void* end, Steps* steps, double tolerance, int threads) {
  namespace odeint = boost::numeric::odeint;
  using State = Vector<6>;
  const auto slope = [](const State& y, State& rate, double) {
    const double r2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2];
    const double pull = -1 / (r2 * std::sqrt(r2));
    rate = {y[3], y[4], y[5], pull * y[0], pull * y[1], pull * y[2]};
  };
  solve_each<6, 6>(count, start, end, steps, threads, [&](const State& first, State& y) {
    auto stepper = odeint::make_controlled<odeint::runge_kutta_fehlberg78<State>>(tolerance, tolerance);
    Steps taken;
    y = first;
    for (double t = 0, h = 1; t < 64;) {
      h = std::min(h, 64 - t);
      ++(stepper.try_step(slope, y, t, h) == odeint::success ? taken.accepted : taken.rejected);
    }
    return taken;
  });
}

}  // namespace kernelc::card
