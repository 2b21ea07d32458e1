#include "tests/support/record_cases.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace kernelc::testing {

// x = sin(w * clock), with w = 2.
TwoWayCase recorded_oscillator() {
  using std::numbers::pi;
  constexpr double none = not_a_number;
  return {"an oscillator",
          "",
          R"(
    param w = 2; state x; state v = w; var late: int = 0; var fall = 0
    let speed = way * x'
    output tops[4] = [clock, x] when speed < 0
    x' = way * v; v' = -way * w^2 * x
    output zeros[2] = clock when x == 0
    output rising[3] = way * x' when x == 0 if v > 0
    when x < 0 if clock > 2 { late += 1; fall = speed }
    output period = tops[tops.count - 1, 0] - tops[tops.count - 2, 0]
    output by_w = diff(tops[1, 0], w)
    output pull = way * v' at way * [0, 1]
    output hardest = peak(way * v')
    output last = speed)",
          "",
          {{{{"end", 8}},
            {{"tops", {pi / 4, 1, 5 * pi / 4, 1, 9 * pi / 4, 1, none, none}},
             {"tops.count", 3},
             {"zeros", {pi / 2, pi}},
             {"zeros.count", 5},
             {"rising", {2, 2, none}},
             {"rising.count", 2},
             {"late", 2},
             {"fall", -2},
             {"period", pi},
             {"by_w", -5 * pi / 8},
             {"pull", {0, -4 * std::sin(2.0)}},
             {"hardest", 4},
             {"last", 2 * std::cos(16.0)}}}}};
}

void check_recording_neuron(Device device) {
  const Model model = compile(recording_neuron);
  const RunResult run = run_in_every_mode(model, {.samples = 70}, device);
  for (std::int64_t sample = 0; sample < run.samples; ++sample) {
    const double current = at(run, "current", sample);
    const double period = -std::log(1 - 1 / current);
    const double count = std::floor(5 / period);
    const double early = std::floor(2 / period);
    Numbers spikes = {};
    for (int i = 1; i <= 6; ++i) spikes.elements.push_back(i <= count ? i * period : not_a_number);
    Numbers late = {};
    for (int i = 1; i <= 40; ++i) {
      late.elements.push_back(early + i <= count ? (early + i) * period : not_a_number);
      late.elements.push_back(early + i <= count ? current - 1 : not_a_number);
    }
    check_results(run,
                  {{"spikes", spikes},
                   {"spikes.count", count},
                   {"late", late},
                   {"late.count", count - early},
                   {"first_late", late.elements[0]}},
                  sample);
  }
  CHECK(difference(model.run({.samples = 1, .first = 37, .device = device}), 0, run, 37, 1) == "");
}

}  // namespace kernelc::testing
