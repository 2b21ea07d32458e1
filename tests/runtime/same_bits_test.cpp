#include <doctest/doctest.h>

#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* pendulum = R"(
  model pendulum {
    param drive = uniform(0, 3)
    param phase = 10^uniform(0, 20)     # a huge neighbour sends some sines down another path
    state angle = normal(0, 1)
    state rate = 0
    angle' = rate
    rate' = -sin(angle) - 0.1 * exp(-drive) * rate + (if drive > 2 then exp(cos(t)) else sin(phase))
    output energy = rate^2 / 2 - cos(angle) + log(drive - 1)
    solve { t1 = 1 + 3 * drive; rtol = 1e-5 }
  })";

template <class Check>
void with_each_build(Check check) {
  for (const Isa isa : isas_here()) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
      INFO(info(isa).name, " in ", std::string(precision == Precision::f64 ? "f64" : "f32"));
      check(compile(pendulum, {.precision = precision, .isa = isa}));
    }
  }
}

}  // namespace

TEST_CASE("a sample's bits depend on nothing but the sample") {
  with_each_build([](const Model& model) {
    // Enough that every thread is worth having.
    constexpr std::int64_t samples = 20'000;
    const RunResult whole = model.run({.samples = samples, .threads = 1});
    REQUIRE(whole.status_counts[0] == samples);
    for (const int threads : {2, 3, 7}) {
      const RunResult threaded = model.run({.samples = samples, .threads = threads});
      CHECK(threaded.threads == threads);
      CHECK(threaded.steps == whole.steps);
      CHECK(difference(threaded, whole) == "");
    }
    for (const int size : {1, 3, whole.lanes - 1, whole.lanes + 1, 100}) {
      CHECK(difference(model.run({.samples = size, .first = 411}), 0, whole, 411, size) == "");
    }
    const RunResult shared =
        model.run(Request().count(50).shared("drive", 2.3).shared("t1", 4.1).shared("rate", 0.3));
    const auto all = [](double value) { return std::vector(50, value); };
    CHECK(difference(
              shared,
              model.run(Request().each("drive", all(2.3)).each("t1", all(4.1)).each("rate", all(0.3)))) ==
          "");
  });
}

TEST_CASE("lanes are refilled, so a few long samples do not hold up the rest") {
  const Model model = compile("model m { state y; y' = 1; solve { method = euler; dt = 1; t1 = 1 } }");
  std::vector<double> ends(20'000, 1);
  for (std::size_t i = 0; i < ends.size(); i += 8) ends[i] = 100;
  const RunResult run = model.run(Request().each("t1", ends));
  CHECK(run.steps == 2500 * 100 + 17'500);
  CHECK(run.lane_use > 0.95);
  CHECK(model.run({}).lane_use == 1.0 / run.lanes);
}

TEST_CASE("what the progress callback throws ends a run that would take years") {
  const Model model =
      compile("model m { state y; y' = 1; solve { method = euler; dt = 1; t1 = 1e15; max_steps = 1e15 } }");
  for (const int threads : {1, 2}) {
    int calls = 0;
    const RunRequest request{
        .samples = 100, .threads = threads, .progress = [&](std::int64_t finished, std::int64_t samples) {
          if (++calls == 3 && finished == 0 && samples == 100) throw std::domain_error("enough");
        }};
    CHECK_THROWS_AS((void)model.run(request), std::domain_error);
  }
}

}  // namespace kernelc::testing
