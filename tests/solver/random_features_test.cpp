// Pulses and thresholds of random shape, place, width and scale. No sample may be both `ok` and wrong.

#include <doctest/doctest.h>

#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/long_check.hpp"

namespace kernelc::testing {
namespace {

struct Pulse {
  const char* formula;  ///< of `s`. Its only maximum is at 0, or is a plateau about it
  double area;
  double top;
};

std::vector<Pulse> pulses() {
  using std::numbers::pi;
  return {{"exp(-s^2)", std::sqrt(pi), 1},
          {"max(0, 1 - abs(s))", 1, 1},
          {"tanh(s + 1) - tanh(s - 1)", 4, 2 * std::tanh(1)},
          {"1 / (1 + s^4)", pi / std::sqrt(2), 1},
          {"if s^2 < 1 then cos(pi * s / 2)^2 else 0", 1, 1},
          {"exp(-s^8)", 2 * std::tgamma(1.125), 1},
          {"exp(-abs(s))", 2, 1},
          {"1 / cosh(s)^2", 2, 1},
          {"max(0, s + 1) - 2 * max(0, s) + max(0, s - 1)", 1, 1},
          {"erf(s + 1) - erf(s - 1)", 4, 2 * std::erf(1)},
          {"clamp(s + 2, 0, 1) * clamp(2 - s, 0, 1)", 3, 1},
          {"(1 + s^2)^(-2.5)", 4.0 / 3, 1},
          {"1 / hypot(1, s)^5", 4.0 / 3, 1},
          {"sqrt(max(0, 1 - s^2))", pi / 2, 1}};
}

// The pulse is met in time, by a state that moves evenly, or by one that decays. Only one of its three uses
// is live in a sample, so that none finds it for another.
constexpr const char* random_pulse = R"(
  param by = floor(uniform(0, 3)); param use = floor(uniform(0, 3))
  param place = uniform(0.1, 0.9); param width = 10^uniform(-5, -2.5)
  param span = 10^uniform(-6, 8); param unit = 10^uniform(-24, 12); param size = 10^uniform(-24, 12)
  param base = floor(uniform(0, 2)); param level = uniform(0.05, 0.95)
  state x; state z = unit; state y = base * size; var crossings = 0
  x' = unit / span; z' = -z / span
  let way = if by == 0 then t / span else if by == 1 then x / unit else (1 - z / unit) / 0.632
  let pace = (if by < 2 then 1 else z / unit / 0.632) / span
  let s = (way - place) / width
  y' = if use == 0 then size * pace / width * shape(s) else 0
  when use == 1 and size * shape(s) > size * level * shape(0.0) { crossings += 1 }
  output top = peak(if use == 2 then size * shape(s) else 0) / size
  output area = y / size - base)";

}  // namespace

TEST_CASE("random pulses are neither missed nor wrong") {
  constexpr std::size_t quick_shapes = 5;
  // A hundred steps, each within the default rtol.
  constexpr double allowed = 1e-4;
  std::vector<Pulse> shapes = pulses();
  if (!is_long_check()) shapes.resize(quick_shapes);
  for (const Pulse& pulse : shapes) {
    for (const std::string method : {"auto", "rodas4"}) {
      INFO(std::string(pulse.formula), " with ", method);
      const Model model = model_of(random_pulse, "t1 = span; method = " + method, {},
                                   fmt::format("fn shape(s) = {}", pulse.formula));
      const RunResult run = model.run({.samples = is_long_check() ? 3000 : 600, .seed = 14});
      int wrong = 0;
      for (std::int64_t i = 0; i < run.samples; ++i) {
        const double use = at(run, "use", i);
        const double error = use == 0   ? relative_error(at(run, "area", i), pulse.area)
                             : use == 1 ? std::abs(at(run, "crossings", i) - 1)
                                        : relative_error(at(run, "top", i), pulse.top);
        if (status_of(run, i) == "ok" && error <= allowed) continue;
        if (++wrong <= 3)
          FAIL_CHECK(
              fmt::format("sample {}, of use {}, is {} and off by {}", i, use, status_of(run, i), error));
      }
      CHECK(wrong == 0);
    }
  }
}

}  // namespace kernelc::testing
