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
