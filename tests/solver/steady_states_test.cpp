#include <doctest/doctest.h>

#include "tests/solver/solving.hpp"
#include "tests/support/equation_cases.hpp"

namespace kernelc::testing {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

RunResult settle(const char* body, const char* input, const std::vector<double>& values) {
  return model_of(body, "t1 = inf; max_steps = 50000").run(Request().each(input, values));
}

}  // namespace

TEST_CASE("steady states and their derivatives are right in every mode") {
  for (const DefaultCase& subject : steady_state_cases()) check_default(subject, Device::cpu);
}

TEST_CASE("the rate does not matter, and growth without end fails") {
  const std::vector<double> rates = {1, 1e-9, 1e9, 0};
  const RunResult run = settle("param k; state x; x' = 2 - k * x; output by_k = diff(x, k)", "k", rates);
  for (const int i : {0, 1, 2}) {
    CHECK(relative_error(at(run, "x", i), 2 / rates[i]) < 1e-9);
    CHECK(relative_error(at(run, "by_k", i), -2 / (rates[i] * rates[i])) < 1e-9);
    CHECK(at(run, "t", i) == infinity);
  }
  CHECK(status_of(run, 3) == "max_steps");
}

TEST_CASE("a slow mode is waited for") {
  const RunResult run =
      settle("param e; state a = 1; state b; state c; a' = b - a; b' = a - b - e * (b - c); c' = e * (b - c)",
             "e", {1e-3, 1e-6, 1e-9});
  for (const int i : {0, 1, 2}) check_results(run, {{"c", 1.0 / 3, 1e-6}}, i);
}

TEST_CASE("of several roots, a sample reaches the one that it tends to") {
  const RunResult run = settle("state x; x' = x * (1 - x) * (x - 0.3)", "x", {0.3 + 1e-9, 0.3 - 1e-9, 0.3});
  check_results(run, {{"x", 1}}, 0);
  check_results(run, {{"x", 0}}, 1);
  check_results(run, {{"x", 0.3}}, 2);
}

TEST_CASE("a focus settles if it is stable, and only then") {
  const RunResult run = settle(
      "param b; state x = 1 + 1e-8; state y = b; x' = 1 - (b + 1) * x + x^2 * y\n"
      "y' = b * x - x^2 * y",
      "b", {1, 1.9, 2.05, 3});
  check_results(run, {{"x", 1}, {"y", 1}}, 0);
  check_results(run, {{"x", 1}, {"y", 1.9}}, 1);
  CHECK(status_of(run, 2) == "max_steps");
  CHECK(status_of(run, 3) == "max_steps");
}

TEST_CASE("nothing that is still to come is missed") {
  const auto endless = [](const char* name, const char* body, std::vector<Expectation> expected) {
    return DefaultCase{name, body, "t1 = inf", std::move(expected)};
  };
  const std::vector<DefaultCase> cases = {
      endless("the ghost of a root", "state x = -1; x' = (1e-12 + x^2) * (1 - x)", {{"x", 1}}),
      endless("a late pulse", "state x; x' = exp(-(t - 1000)^2)", {{"x", std::sqrt(std::acos(-1))}}),
      endless("an approach like a power", "state x = 1; x' = -x^3", {{"x", 0, 1e-8}}),
      // The root of s = 0.99 exp(2 (s - 1)).
      endless("an epidemic", "state s = 0.99; state i = 0.01; s' = -2 * s * i; i' = 2 * s * i - i",
              {{"s", 0.1997960}}),
      endless("an output that reads far back", "state x; x' = 1 - x; output y = delayed(x, 1e6)", {{"y", 1}}),
      endless("a constraint", "state x; state z; x' = 1 - z; 0 = z^3 + z - x", {{"x", 2}}),
      endless("a delay", "state x = 0.5; x' = x * (1 - delayed(x, 1))", {{"x", 1}}),
      endless("a start at rest", "param k = 1; state x = 1; x' = 1 - k * x; output by_k = diff(x, k)",
              {{"by_k", -1}}),
  };
  for (const DefaultCase& subject : cases) interpret_default(subject, "rodas4");
  for (const char* method : {"dopri5", "rk4; dt = 0.01"})
    interpret_default(endless("another method", "state x; x' = 1 - x", {{"x", 1}}), method);
  interpret_default({"growth like a logarithm",
                     "state x = 1; state y; x' = -x^2; y' = x",
                     "t1 = inf",
                     {},
                     {},
                     "",
                     "max_steps"},
                    "rodas4");
}

TEST_CASE("a sample runs to a `stop`, or else to its steady state") {
  const RunResult run = settle("param a; state x; x' = a - x; when x > 2 { stop }", "a", {1, 3});
  CHECK(status_of(run, 0) == "ok");
  check_results(run, {{"x", 1}}, 0);
  CHECK(status_of(run, 1) == "stopped");
  check_results(run, {{"t", std::log(3), 1e-5}}, 1);
}

TEST_CASE("roots stay exact however far off the end is") {
  const Model ball = model_of(
      "state y = 1; state v; var n = 0; y' = v; v' = -2\n"
      "when y < 0 { v = -0.9 * v; n += 1 }; when n >= 50 { stop }",
      "t1 = inf");
  const RunResult run = ball.run(Request().each("t1", {infinity, 1e15}));
  for (const int i : {0, 1}) check_results(run, {{"t", 1 + 18 * (1 - std::pow(0.9, 49)), 1e-10}}, i);
}

TEST_CASE("any model may be given an infinite `t1`, for some of its samples") {
  const Model model = model_of("state x; x' = 1 - x", "t1 = 1");
  const RunResult run =
      run_in_every_mode(model, Request().each("t1", {1, infinity, 2, -infinity}), Device::cpu);
  check_results(run, {{"x", 1 - std::exp(-1), 1e-6}}, 0);
  check_results(run, {{"x", 1}}, 1);
  check_results(run, {{"x", 1 - std::exp(-2), 1e-6}}, 2);
  CHECK(status_of(run, 1) == "ok");
  CHECK(status_of(run, 3) != "ok");
}

TEST_CASE("a steady state is found in f32") {
  const Model model =
      model_of("state x; state y = 1; x' = 1 - x; y' = x - 3 * y", "t1 = inf", {.precision = Precision::f32});
  check_results(model.run({}), {{"y", 1.0 / 3, 1e-6}});
}

}  // namespace kernelc::testing
