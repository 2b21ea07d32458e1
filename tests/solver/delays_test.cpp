#include <doctest/doctest.h>

#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/equation_cases.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* decay =
    "param tau = 1; state x = 1; x' = -delayed(x, tau); output by_tau = diff(x, tau)";

}  // namespace

TEST_CASE("delays that are long, shorter than a step, or 0 agree with the method of steps in every mode") {
  const std::vector<double> delays = {1, 0.3, 0.01, 1e-9, 0, 7};
  for (const Isa isa : isas_here()) {
    const Model model = model_of(decay, "t1 = 4.5", {.isa = isa});
    for (const double rtol : {1e-6, 1e-10}) {
      const RunResult run =
          run_in_every_mode(model, Request().each("tau", delays).shared("rtol", rtol), Device::cpu);
      for (std::size_t i = 0; i < delays.size(); ++i) {
        INFO("tau = ", delays[i], ", rtol = ", rtol);
        CHECK(relative_error(at(run, "x", i), delayed_decay(4.5, delays[i])) < 30 * rtol);
        CHECK(std::abs(at(run, "by_tau", i) - delayed_decay_by_tau(4.5, delays[i])) < 30 * rtol);
        // Steps as short as the delay would be far more.
        CHECK(at(run, "accepted", i) < 400);
      }
    }
  }
}

TEST_CASE("steps land on the breakpoints, so that a polynomial between them is exact") {
  const RunResult run = interpret(lower("model m { state x = 1; x' = -delayed(x, 1); solve { t1 = 3.7 } }"),
                                  {}, CompileOptions{}.isa);
  CHECK(std::abs(at(run, "x") - delayed_decay(3.7, 1)) < 1e-13);
}

TEST_CASE("each method reads its own interpolants") {
  const DefaultCase subject{"decay", decay, "t1 = 4.5", {{"x", delayed_decay(4.5, 1)}}};
  for (const char* method : {"bs3", "tsit5", "dop853", "rodas4", "rk4; dt = 0.07"})
    interpret_default(subject, method);
}

TEST_CASE("delays work with events, stiffness and derivatives in every mode") {
  for (const DefaultCase& subject : delay_cases()) check_default(subject, Device::cpu);
}

TEST_CASE("any expression can be delayed, by any delay") {
  double pantograph = 0;
  for (int k = 0; k < 20; ++k) pantograph += std::exp2(k - k * (k - 1) / 2.0) / std::tgamma(k + 1);
  const std::vector<DefaultCase> cases = {
      {"`t` is the earlier time in `before`",
       "state x; x' = -delayed(x, pi / 2, sin(t))",
       "t1 = 20",
       {{"x", std::sin(20)}}},
      {"a delay that starts from 0 and grows",
       "state x = 1; x' = delayed(x, t / 2)",
       "t1 = 2",
       {{"x", pantograph}}},
      {"a delay of a delay",
       "state x = 1; x' = -delayed(delayed(x, 0.4), 0.6)",
       "t1 = 4.5",
       {{"x", delayed_decay(4.5, 1)}}},
      {"a delay for each element",
       "const n = 40; param tau[n] = [1 + i / n for i in 0..n]; state x[n] = 1\n"
       "for i in 0..n { x[i]' = -delayed(2 * x[i], tau[i]) / 2 }; output y = x[8]",
       "t1 = 4.5",
       {{"y", delayed_decay(4.5, 1.2)}}},
      {"a narrow pulse in the past",
       "state x; state y; x' = exp(-((t - 5) / 0.01)^2) * (t - 5); y' = delayed(x, 10)",
       "t1 = 100",
       {{"y", -5e-7 * std::sqrt(std::numbers::pi), 1e-9}}},
      {"a relay", "state x = 1; x' = -sign(delayed(x, 1))", "t1 = 5.5", {{"x", -0.5}}},
      {"outputs and peaks",
       "state x = 1; x' = -x; output y = delayed(x, 1); output top = peak(delayed(-x, 1))",
       "t1 = 3",
       {{"y", std::exp(-2)}, {"top", -std::exp(-2)}}},
  };
  for (const DefaultCase& subject : cases) interpret_default(subject, "dopri5");
}

TEST_CASE("the history follows the delay and not the span, and grows when a sample needs more") {
  const Model model =
      model_of("param tau; state x = 1; state v; state y; x' = v; v' = -x; y' = delayed(x, tau)",
               "t1 = 1; dt = 0.01; method = rk4; max_steps = 1e7");
  const std::vector<double> delays = {1, 20, 200, 1e4};
  const RunResult run = model.run(Request().each("tau", delays).each("t1", {2e4, 100, 300, 2e4}));
  for (const int i : {0, 1, 2}) {
    REQUIRE(status_of(run, i) == "ok");
    CHECK(std::abs(at(run, "y", i) - delays[i] - std::sin(at(run, "t", i) - delays[i])) < 1e-4);
  }
  CHECK(status_of(run, 3) == "max_steps");
}

TEST_CASE("a negative delay is invalid, and so is a run backwards") {
  const RunResult run =
      model_of(decay, "t1 = 4.5").run(Request().each("tau", {-1, 1, not_a_number}).each("t1", {1, -1, 1}));
  CHECK(status_of(run, 0) == "invalid");
  CHECK(status_of(run, 1) == "invalid");
  CHECK(status_of(run, 2) != "ok");
}

TEST_CASE("delays work in f32") {
  const RunResult run = model_of(decay, "t1 = 4.5", {.precision = Precision::f32}).run({});
  CHECK(relative_error(at(run, "x"), delayed_decay(4.5, 1)) < 1e-4);
}

}  // namespace kernelc::testing
