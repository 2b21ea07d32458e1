// Events in the lanes of a batch, and in f32.

#include <doctest/doctest.h>

#include <cmath>

#include "tests/solver/solving.hpp"
#include "tests/support/eventful_model.hpp"
#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

TEST_CASE("with events too, a sample's bits depend on nothing but the sample") {
  std::vector<CompileOptions> builds = {{.precision = Precision::f32}};
  for (const Isa isa : isas_here()) builds.push_back({.isa = isa});
  for (const CompileOptions& options : builds) {
    INFO(info(options.isa).name, " in ", std::string(options.precision == Precision::f64 ? "f64" : "f32"));
    const Model model = compile(eventful_model, options);
    constexpr std::int64_t samples = 2000;
    const RunResult whole = model.run({.samples = samples, .threads = 1});
    CHECK(whole.status_counts[0] > 0);
    CHECK(whole.status_counts[1] > 0);
    CHECK(whole.status_counts[0] + whole.status_counts[1] == samples);
    for (const Mode mode : all_modes) {
      const RunResult run = model.run({.samples = samples, .threads = 3, .mode = mode});
      CHECK(run.steps == whole.steps);
      CHECK_MESSAGE(difference(run, whole) == "", name_of(mode));
    }
    for (const int size : {1, 3, whole.lanes + 1, 100})
      CHECK(difference(model.run({.samples = size, .first = 411}), 0, whole, 411, size) == "");
    CHECK(difference(
              model.run(Request().count(50).shared("lag", 0.3).shared("way", -1)),
              model.run(Request().each("lag", std::vector(50, 0.3)).each("way", std::vector(50, -1.0)))) ==
          "");
  }
}

TEST_CASE("lanes that wait to share an event keep their bits") {
  // In f32, even AVX2 has lanes enough for them to wait.
  const Model model = model_of(R"(
    param current = uniform(1.1, 4); state v; state trace; var spikes: int = 0
    v' = current - v; trace' = v - trace
    when v > 1 { v = 0; spikes += 1 }
    output path = v at linspace(0, 5, 9); output top = peak(trace))",
                               "t1 = 5; rtol = 1e-5; atol = 1e-6", {.precision = Precision::f32});
  const RunResult whole = model.run({.samples = 200, .threads = 1, .mode = Mode::persistent});
  for (const Mode mode : all_modes)
    CHECK(difference(model.run({.samples = 200, .threads = 2, .mode = mode}), whole) == "");
  for (int sample = 0; sample < 200; ++sample) {
    CHECK(difference(model.run({.samples = 1, .first = sample}), 0, whole, sample, 1) == "");
    const double periods = 5 / -std::log(1 - 1 / at(whole, "current", sample));
    if (std::abs(periods - std::round(periods)) > 1e-3)
      CHECK(at(whole, "spikes", sample) == std::floor(periods));
  }
}

TEST_CASE("a lane that waits at a peak stays on the grid of a fixed step") {
  const Model model = model_of(R"(
    param w = uniform(1, 3); state x; state v = 1
    x' = v; v' = -w^2 * x
    output top = peak(x))",
                               "t1 = 20; dt = 0.05; method = rk4", {.precision = Precision::f32});
  const RunResult run = model.run({.samples = 100, .threads = 1, .mode = Mode::persistent});
  for (int sample = 0; sample < 100; ++sample) {
    CHECK(at(run, "accepted", sample) == 400);
    CHECK(relative_error(at(run, "top", sample), 1 / at(run, "w", sample)) < 1e-4);
  }
}

TEST_CASE("events keep to a grid that is nearly as fine as the time's rounding") {
  // In f32 these times are 2^-10 apart, so a step is 4 units in their last place.
  const Model model =
      model_of(R"(
    param j: int = int(uniform(2, 60)); state x; var actions: int = 0
    x' = 1
    at 10000 + j / 256 { actions += 1 })",
               "t0 = 10000; t1 = 10000.5; dt = 1 / 256; method = rk4", {.precision = Precision::f32});
  const RunResult run = model.run({.samples = 100, .threads = 1, .mode = Mode::persistent});
  CHECK(difference(run, model.run({.samples = 100, .mode = Mode::graph})) == "");
  for (int sample = 0; sample < 100; ++sample) {
    CHECK(at(run, "actions", sample) == 1);
    CHECK(at(run, "x", sample) == doctest::Approx(0.5));
    // The point before the action's is the same instant.
    CHECK(at(run, "accepted", sample) == 127);
  }
}

TEST_CASE("lanes that wait take their arrays along, and end where few others wait") {
  // Each sample has its own times, which it carries as an array. Only a few ever reach the `when`.
  const std::string source = R"(
    param k = uniform(0.5, 1.5); param reach = uniform(0, 1.02); state x; state y
    param times[40] = k * linspace(0.1, 0.6, 40)
    x' = reach * cos(t); y' = -k * y + x
    when x > 1 { stop }
    output path = x at times)";
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const Model model = model_of(source, "t1 = 3; rtol = 1e-6; atol = 1e-6", {.precision = precision});
    constexpr int samples = 9000;
    const RunResult run = model.run({.samples = samples, .threads = 1, .mode = Mode::persistent});
    CHECK(difference(run, model.run({.samples = samples, .mode = Mode::graph})) == "");
    for (int sample = 0; sample < samples; ++sample) {
      const double reach = at(run, "reach", sample);
      if (std::abs(reach - 1) > 1e-4) REQUIRE((at(run, "status", sample) != 0) == (reach > 1));
      REQUIRE(std::abs(at(run, "path", 40 * sample + 39) - reach * std::sin(0.6 * at(run, "k", sample))) <
              1e-4);
    }
  }
}

TEST_CASE("f32 handles events to its own precision") {
  const Model model = model_of(R"(
    param p = 0.75
    state x = 5; state v; state u; state y; var actions: int = 0
    x' = v; v' = -10; u' = 1; y' = -y + (if 1 < t < 1.125 then 8 else 0)
    when x < 0 { v = -v }
    when u > p { u = 0 }
    at 0.1 * j for j in 0..=26 { actions += 1 }
    output seen = x at [0.5, 1.5]
    output top = peak(y)
    output by_p = diff(u, p))",
                               "t1 = 2.6; atol = 1e-6", {.precision = Precision::f32});
  // Some dozens of steps at rtol = 1e-6, on values of up to 10.
  constexpr double tolerance = 1e-4;
  const double top = 8 * (1 - std::exp(-0.125));
  check_results(model.run({}), {{"status", 0},
                                {"x", 3.2, tolerance},
                                {"v", -6, tolerance},
                                {"u", 0.35, tolerance},
                                {"y", top * std::exp(-1.475), tolerance},
                                {"actions", 27},
                                {"seen", {3.75, 3.75}, tolerance},
                                {"top", top, tolerance},
                                {"by_p", -3, tolerance}});
}

}  // namespace kernelc::testing
