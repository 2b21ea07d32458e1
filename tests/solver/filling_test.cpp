// Elements that start from 0, and so have no size for their tolerance to follow.

#include <doctest/doctest.h>

#include "tests/solver/solving.hpp"
#include "tests/support/default_cases.hpp"

namespace kernelc::testing {
namespace {

/// `a[i]` is t^(i + 1) / (i + 1)!.
constexpr std::string_view powers = "state a[9]; a' = [if i > 0 then a[i - 1] else 1 for i in 0..9]\n";

/// A unit that passes down `c`, at a rate of 1.
std::string unit_in_chain(int length) {
  return fmt::format(
      "state c[{0}] = [if i == 0 then 1 else 0 for i in 0..{0}]; let last = c[{0} - 1]\n"
      "c' = [(if i > 0 then c[i - 1] else 0) - c[i] for i in 0..{0}]\n",
      length);
}

void require_all_within(const RunResult& run, const std::string& result, double allowed) {
  for (std::int64_t i = 0; i < run.samples; ++i) {
    INFO(result, " of sample ", i);
    REQUIRE(status_of(run, i) == "ok");
    REQUIRE(std::abs(at(run, result, i)) < allowed);
  }
}

}  // namespace

TEST_CASE("an element behind one that fills keeps its own pace, however slow the rest") {
  // With s = w t, and a feed of s^3 / 6.
  const double swing = 36 - 6 + std::sin(6.0);
  const double growth = std::exp(6.0) - 1 - 6 - 18 - 36;
  for (const std::string method : {"dopri5", "dop853", "rodas4"}) {
    for (const double start : {0.0, 30.0}) {
      for (const double w : {1.0, 30.0, 1000.0}) {
        const std::string feed = fmt::format(
            "param w = {}; param start = {}; state slow = 1; state a[3]; slow' = -1e-12 * slow\n"
            "a' = [if t >= start then slow else 0, a[0], a[1]]; let feed = w^3 * a[2]\n"
            "output z = x at [start + 6 / w]; at start + 7 / w {{ stop }}\n",
            w, start);
        interpret_default({"a swing",
                           "state x; state v\n" + feed + "x' = 1e20 * w * v; v' = 1e-20 * w * (feed - x)",
                           "t1 = 100",
                           {{"z", swing}},
                           {},
                           "",
                           "stopped"},
                          method);
        interpret_default({"growth",
                           "state x\n" + feed + "x' = w * (feed + x)",
                           "t1 = 100",
                           {{"z", growth}},
                           {},
                           "",
                           "stopped"},
                          method);
      }
    }
  }
}

TEST_CASE("a state that fills from 0 is right, whatever its onset") {
  for (const std::string method : {"dopri5", "dop853", "rodas4"}) {
    interpret_default({"onsets",
                       "state x; state a; state b; state c; x' = 1\n"
                       "a' = 1e-20 * sqrt(t); b' = 1e9 * x^8; c' = max(0, x - 1)^1.5",
                       "t1 = 2",
                       {{"a", 1e-20 * std::sqrt(32) / 3}, {"b", 512e9 / 9}, {"c", 0.4}}},
                      method);
    interpret_default({"growth that a switch seeds",
                       "state x; state y; x' = if t > 100 then 1e-15 else 0; y' = 50 * y + x",
                       "t1 = 100.5",
                       {{"y", 1e-15 * (std::exp(25) - 26) / 2500}}},
                      method);
    interpret_default({"the end of a chain that has hardly begun",
                       "state x[9] = [if i == 0 then 1 else 0 for i in 0..9]\n"
                       "x' = [(if i > 0 then x[i - 1] else 0) - x[i] for i in 0..9]; output last = x[8]",
                       "t1 = 0.001",
                       {{"last", 1e-24 * std::exp(-0.001) / 40320}}},
                      method);
  }
}

TEST_CASE("so it does where its rate starts from 0, at any rate and span") {
  // Binding under a ramp leaves exp(-k t^2 / 2) free.
  const Model model = model_of(R"(
    param k = 10^uniform(-2, 8); param spans = 10^uniform(1, 6); param unit = 10^uniform(-24, 12)
    state ligand; state bound; state free_time
    ligand' = 1; bound' = k * ligand * (unit - bound); free_time' = unit - bound
    output early = bound / unit at 1 / sqrt(k)
    output early_error = early / (1 - exp(-0.5)) - 1
    output top_error = peak(bound) / unit - 1
    output total_error = (free_time / unit * sqrt(k) - sqrt(pi / 2)) / spans)",
                               "t1 = spans / sqrt(k)");
  const RunResult run = model.run({.samples = 500});
  for (const std::string result : {"early_error", "top_error", "total_error"})
    require_all_within(run, result, 1e-4);
}

TEST_CASE("growth that the far end of a chain seeds is right") {
  for (const std::string method : {"dopri5", "dop853", "rodas4"}) {
    // The Laplace transform of `last` at the rate of growth gives the seed.
    interpret_default({"alone",
                       unit_in_chain(21) + "state x; x' = last + 100 * x",
                       "t1 = 1",
                       {{"x", std::exp(100) / std::pow(101, 21)}}},
                      method);
    // The rates of growth are 90 and 110.
    interpret_default({"against a negative feedback",
                       unit_in_chain(21) + "state x; state v; x' = last + 200 * x - 9900 * v; v' = x",
                       "t1 = 1",
                       {{"v", (std::exp(110) / std::pow(111, 21) - std::exp(90) / std::pow(91, 21)) / 20}}},
                      method);
    const double pair = std::exp(75) / std::pow(51, 15) / 2;
    interpret_default({"by a pair of opposite signs",
                       unit_in_chain(15) + "state x; state v; x' = last - 50 * v; v' = -50 * x",
                       "t1 = 1.5",
                       {{"x", pair}, {"v", -pair}}},
                      method);
  }
}

TEST_CASE("a fast decay far down a chain is resolved") {
  constexpr double rate = 95;
  double expected = 0;
  for (int j = 0; j <= 9; ++j) expected += std::pow(-1 / rate, j) / rate / std::tgamma(10 - j);
  for (const std::string method : {"dopri5", "tsit5", "rodas4"}) {
    interpret_default({"a slaved element",
                       fmt::format("{}state x; x' = a[8] - {} * x; output z = x at [1]", powers, rate),
                       "t1 = 3",
                       {{"z", expected}}},
                      method);
  }
}

TEST_CASE("so it is where the chain's own growth is too steep to follow") {
  // The element lags its feed by 1 / 500, which is right to 2e-4.
  for (const std::string method : {"bs3", "dopri5", "dop853", "rkf78"}) {
    interpret_default(
        {"a saturable outflow",
         unit_in_chain(41) + "state x; x' = last - 500 * x / (1 + 1e9 * x); output z = x at [4]",
         "t1 = 5",
         {{"z", std::pow(3.998, 40) * std::exp(-3.998) / std::tgamma(41) / 500, 5e-32}}},
        method);
  }
}

TEST_CASE("an oscillation is followed behind elements that never slow") {
  const double phase = std::pow(6, 9) / std::tgamma(10);
  // Ten times the default rtol, in the phase.
  const double allowed = 1e-5 * phase;
  for (const std::string method : {"dopri5", "rodas4"}) {
    interpret_default({"a chirp",
                       fmt::format("{}state x; state v; x' = a[7] * v; v' = a[7] * (1 - x)", powers),
                       "t1 = 6",
                       {{"x", 1 - std::cos(phase), allowed}, {"v", std::sin(phase), allowed}}},
                      method);
  }
}

TEST_CASE("an element that follows one that is still filling can make the sample stiff") {
  const RunResult run =
      model_of(fmt::format("{}state x; x' = 1e3 * (a[7] - a[6] * x)", powers), "t1 = 10").run({.samples = 1});
  CHECK(run.steps < 5000);
  CHECK(relative_error(at(run, "x"), 10.0 / 8) < 1e-6);
}

TEST_CASE("in f32, elements fill and run out faster than t can show") {
  const CompileOptions single{.precision = Precision::f32};
  for (const std::string method : {"auto", "rodas4"}) {
    INFO(method);
    // The chance of 10 or more events of a Poisson process, where 20 are expected.
    const Model dosed = model_of(R"(
      param given = 10^uniform(1, 4); state c[10]; state y
      c' = [2 * ((if i > 0 then c[i - 1] else 0) - c[i]) for i in 0..10]; y' = 2 * c[9]
      at given { c[0] += 1 }
      output error = y - 0.9950046 at given + 10)",
                                 "t1 = 2e4; method = " + method, single);
    require_all_within(dosed.run({.samples = 50}), "error", 1e-4);
    const Model tank =
        model_of("state h = uniform(0.5, 2); h' = -sqrt(max(h, 0))", "t1 = 10; method = " + method, single);
    require_all_within(tank.run({.samples = 200}), "h", 1e-6);
  }
}

TEST_CASE("but growth that t cannot show fails, while a decay need not") {
  const Model model = model_of("param k; state a; state b; a' = 0; b' = a + k * b; at 1000 { a = 1 }",
                               "t1 = 1000.03125; method = rodas4", {.precision = Precision::f32});
  const RunResult run = model.run(Request().each("k", {1000, -1e5}));
  CHECK(status_of(run, 0) == "step_too_small");
  CHECK(status_of(run, 1) == "ok");
  CHECK(relative_error(at(run, "b", 1), 1e-5) < 1e-4);
}

}  // namespace kernelc::testing
