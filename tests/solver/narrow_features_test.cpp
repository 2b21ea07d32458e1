#include <doctest/doctest.h>

#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/default_cases.hpp"

namespace kernelc::testing {
namespace {

void interpret_with_each_family(const DefaultCase& subject) {
  for (const std::string method : {"dopri5", "dop853", "rodas4"}) interpret_default(subject, method);
}

}  // namespace

TEST_CASE("nothing narrow is stepped over, on any instruction set") {
  for (const DefaultCase& subject : narrow_feature_cases()) {
    for (const Isa isa : isas_here()) check_default(subject, Device::cpu, isa);
    interpret_default(subject, "rodas4");
  }
}

TEST_CASE("a pulse is found backwards too") {
  interpret_both_ways(
      {.name = "pulses",
       .body = "state x; state y; var n = 0; x' = way\n"
               "y' = way * (1 / cosh((x - 0.3) * 1e4)^2 + max(0, 1 - abs(clock - 0.7) * 1e4)) * 1e4\n"
               "when exp(-((x - 0.5) * 1e4)^2) > 0.5 { n += 1 }\n"
               "output top = peak_time(1 / (1 + ((x - 0.9) * 1e4)^2))",
       .scenarios = {{{}, {{"y", 3}, {"n", 1}}}}});
}

TEST_CASE("a pulse is found in a large state, in a loop, and by a fast exchange") {
  const double area = std::sqrt(std::numbers::pi);
  interpret_default(
      {"each element has its own",
       "state y[40]; y' = [exp(-((t - 2 * i - 5) * 100)^2) * 100 for i in 0..40]; output least = min(y)",
       "t1 = 100",
       {{"least", area}}},
      "dopri5");
  interpret_with_each_family({"as many as there are doses",
                              "array d[n]; state y; y' = sum(exp(-((t - d[j]) * 100)^2) * 100 for j in 0..n)",
                              "t1 = 100",
                              {{"y", 3 * area}},
                              {{"d", {20, 50, 70}}}});
  interpret_default({"the total keeps what the fast state would forget",
                     "state a = 1; state b = 1; let flow = 1e9 * (a - b)\n"
                     "a' = exp(-((t - 50) * 100)^2) * 100 - flow; b' = flow",
                     "t1 = 100",
                     {{"b", 1 + area / 2}}},
                    "rodas4");
}

TEST_CASE("a pulse of no height is found for the derivative by that height") {
  interpret_with_each_family(
      {"a fit's first guess",
       "param a = 0; state y = 1; y' = a * exp(-((t - 50) / 0.1)^2); output by_a = diff(y, a)",
       "t1 = 100",
       {{"by_a", 0.1 * std::sqrt(std::numbers::pi)}}});
}

TEST_CASE("a power of a resolved feature hides no crossing, even in one step") {
  interpret_default({"a product",
                     "state y; let g = exp(-(t - 0.9)^2); y' = if g * g * g * g > 0.5 then 1 else 0",
                     "t1 = 1.8; dt = 1.8",
                     {{"y", std::sqrt(std::numbers::ln2)}}},
                    "rk4");
  interpret_default({"an exponent that is an input",
                     "param p = 8; state y; y' = if cos(t - 0.65)^p > 0.9 then 1 else 0",
                     "t1 = 1.3; dt = 1.3",
                     {{"y", 2 * std::acos(std::pow(0.9, 0.125))}}},
                    "rk4");
}

TEST_CASE("a pole is never crossed, however weak, but 0 / 0 is") {
  interpret_default({"an enzyme that varies",
                     "state c = 100; state enzyme = 1; enzyme' = 0.01; c' = -10 * enzyme * c / (1e-7 + c)",
                     "t1 = 24",
                     {{"c", 0, 1e-12}}},
                    "rodas4");
  const RunResult run = model_of("state y; y' = 1 + 1e-20 / (t - 5.1)", "t1 = 10").run({.samples = 1});
  CHECK(status_of(run) == "step_too_small");
  CHECK(at(run, "t") == doctest::Approx(5.1));

  for (const std::string slope :
       {"tan(u)", "cos(u) / (u - 1)", "1 / (u - 1)^2", "1 / abs(u - 1)", "(u - 1)^p", "1 / cos(u)"}) {
    for (const std::string method : {"dopri5", "rodas4"}) {
      const Model model = model_of(
          "param p = -1; param c = uniform(0.5, 1.5); state y = uniform(-9, 9); let u = t * c; y' = " + slope,
          "t1 = 4; method = " + method);
      const RunResult runs = model.run({.samples = 200});
      int failed = 0;
      for (std::size_t i = 0; i < 200; ++i) failed += status_of(runs, i) == "step_too_small" ? 1 : 0;
      CHECK_MESSAGE(failed == 200, slope, " with ", method);
    }
  }

  // At the top of a throw straight up, the direction of the drag is 0 / 0.
  const double rise = std::atan(std::sqrt(0.1)) / std::sqrt(0.1);
  interpret_with_each_family(
      {"a throw",
       "state v = [0.0, 10]; v' = [0, -10] - 0.01 * norm(v)^2 * v / norm(v); output up = v[1]",
       "t1 = 2",
       {{"up", -std::sqrt(1000) * std::tanh(std::sqrt(0.1) * (2 - rise))}}});

  // The odd part of x / (1 - exp(-x)) is x / 2. The values of Si(5) and of the Debye integral are from their
  // series.
  const DefaultCase removable{"removable",
                              "state x = -5; state y; state z; x' = 1; y' = sin(x) / x\n"
                              "z' = (2 * x + 1 - 1) / (1 - exp(-x)) - 2 * x / (exp(x) - 1) + 1",
                              "t1 = 10",
                              {{"y", 2 * 1.549931244944674}, {"z", 10}}};
  CHECK(interpret_default(removable, "dopri5") < 150);
  interpret_default({"polynomials", "state y; y' = (t * t - 1) / (t - 1)", "t1 = 3", {{"y", 7.5}}}, "dopri5");
}

TEST_CASE("every crossing is found: of a polynomial, of a ripple, and inside a fixed step") {
  interpret_with_each_family(
      {"a polynomial",
       "state x; var n = 0; x' = 1\n"
       "when (x - 21) * (x - 22) * (x - 30) * (x - 31) * (x - 60) * (x - 62) < 0 { n += 1 }",
       "t1 = 100",
       {{"n", 3}}});
  // With u = 1000 (x - 50), this is u + 10 sin(u) > 0, which has three rising roots.
  interpret_with_each_family(
      {"a ripple",
       "state x; var n = 0; x' = 1; when x + 0.01 * sin(1000 * (x - 50)) > 50 { n += 1 }",
       "t1 = 100",
       {{"n", 3}}});
  interpret_default({"a fixed step",
                     "state x; var n = 0; x' = 1; when sin(x) > 0.5 { n += 1 }",
                     "t1 = 100; dt = 25",
                     {{"n", 16}, {"x", 100}}},
                    "rk4");
}

TEST_CASE("switches in loops are located, and diff sees their jumps") {
  interpret_with_each_family(
      {"a window that moves",
       "array T[n]; array V[n]; param stretch = 1; state a\n"
       "a' = sum(if T[j] <= t / stretch < T[j + 1] then V[j] else 0 for j in 0..n - 1)\n"
       "output by_stretch = diff(a, stretch)",
       "t1 = 96",
       {{"a", 100}, {"by_stretch", 100}},
       {{"T", {0, 50, 50.5, 90}}, {"V", {0, 200, 0, 0}}}});
  interpret_with_each_family({"windows that a state passes through",
                              "array c[n]; state x; state y; x' = 1\n"
                              "y' = sum(if (x - c[j])^2 < 1e-4 then 1 else 0 for j in 0..n)",
                              "t1 = 100",
                              {{"y", 0.06}},
                              {{"c", {20, 50, 70}}}});
  interpret_with_each_family({"a while that counts",
                              "state y; y' = if wrap(t) < 0.01 then 1 else 0",
                              "t1 = 96",
                              {{"y", 0.1}},
                              {},
                              "fn wrap(t) { var x = t; while x >= 10 { x -= 10 }; return x }"});
}

TEST_CASE("the test that ends an iteration is no switch") {
  const DefaultCase newton{
      "Newton's method",
      "state x = 1; x' = -root(x)",
      "t1 = 1",
      {{"x", 0.25}},
      {},
      "fn root(a) { var r = 1.0; while abs(r * r - a) > 1e-14 { r -= (r * r - a) / (2 * r) }; return r }"};
  CHECK(interpret_default(newton, "dopri5") < 20);
}

TEST_CASE("a peak at a switch of its own moves with it") {
  interpret_with_each_family({"both sides",
                              "param a = 50; param b = 51; state x; x' = 1\n"
                              "output falling = peak(if a <= t <= b then exp(-0.01 * x) else 0)\n"
                              "output rising = peak(if a < x < b then x else 0); output saw = peak(x % 7)\n"
                              "output arch = peak(if x < 5 then x * sqrt(5 - x) else 0)\n"
                              "output by_a = diff(falling, a); output by_b = diff(rising, b)",
                              "t1 = 100",
                              {{"falling", std::exp(-0.5)},
                               {"rising", 51},
                               {"saw", 7},
                               {"arch", 10 * std::sqrt(5.0 / 3) / 3},
                               {"by_a", -0.01 * std::exp(-0.5)},
                               {"by_b", 1}}});
}

}  // namespace kernelc::testing
