// `when`, `at`, `stop` and `var`. Each answer is a closed form.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

using std::numbers::pi;

TEST_CASE("at one instant: saved values, then actions as written even after a stop, then conditions again") {
  const std::vector<Expectation> at_the_instant = {{"order", 1234, 0}, {"before", 1}};
  const TwoWayCase subject = {
      .body = R"(
        param halts = 0; state y; var order: int = 0; y' = way
        when y > 5 { order = 10 * order + 4 }
        at way { order = 10 * order + 1; y += 10 }
        when clock >= 1 { order = 10 * order + 2; if halts > 0 { stop } }
        at way { order = 10 * order + 3 }
        output before = y at way)",
      .scenarios = {{{{"end", 2}}, at_the_instant},
                    {{{"end", 2}}, {{"y", 12}}},
                    {{{"end", 1}}, at_the_instant},
                    {{{"end", 2}, {"halts", 1}}, at_the_instant, {"stopped"}},
                    {{{"end", 2}, {"halts", 1}}, {{"y", 11}, {"ended", 1}}, {"stopped"}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("`fail` makes a sample invalid where it stands, and is still a name") {
  check_both_ways({
      .body = R"(
        param top; state y; var fail; y' = way
        when y > 0.25 { fail = 1 }
        when y > top { y = 100; fail }
        when y > top { fail = 2 }
        at way * 0.75 { if top > 2 { fail } })",
      .scenarios = {{{{"top", 0.5}}, {{"y", 0.5}, {"fail", 1}}, {"invalid"}},
                    {{{"top", 3}}, {{"y", 0.75}}, {"invalid"}},
                    {{{"top", 1.5}}, {{"y", 1}}}},
  });
}

TEST_CASE("a `when` fires each time its condition turns true, and sees the state just past the root") {
  const TwoWayCase subject = {
      .body = R"(
        state x = 1; state v; x' = way * v; v' = way * -x
        var high: int = 0; var last_high = nan; var past: bool = true
        var both: int = 0; var last_both = nan; var either: int = 0; var between: int = 0
        when x > 0.5 { high += 1; last_high = clock; past = past and x > 0.5 }
        when x < 0 and v > 0 { both += 1; last_both = clock }
        when x > 0.9 or not x >= -0.9 { either += 1 }
        when -0.5 < x < 0.5 { between += 1 })",
      .scenarios = {{{{"end", 14}},
                     {{"high", 2},
                      {"last_high", 4 * pi - pi / 3},
                      {"past", 1},
                      {"both", 2},
                      {"last_both", 3 * pi},
                      {"either", 4},
                      {"between", 5}}},
                    {{}, {{"high", 0}, {"last_high", not_a_number}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("a `var` is an input, and the right-hand side follows it") {
  // A thermostat: from 1 up to 2 takes log 2, and so does the way back down.
  const double leg = std::log(2);
  const TwoWayCase subject = {
      .body = R"(
        state heat = 1; var power = 3; var turns: int = 0
        heat' = way * (power - heat)
        when heat > 2 { power = 0; turns += 1 }
        when heat < 1 { power = 3; turns += 1 })",
      .scenarios = {{{{"end", 7.5 * leg}}, {{"heat", std::sqrt(2)}, {"power", 0}, {"turns", 7}}},
                    {{{"power", 1.5}, {"turns", 40}}, {{"heat", 1.5 - 0.5 / std::exp(1)}, {"turns", 40}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("actions that set each other off for ever end the sample") {
  const TwoWayCase subject = {
      .body = R"(
        state y; var ball: int = 0; y' = way
        at way * 0.5 { ball = 1 }
        when ball > 0 { ball = -1 }
        when ball < 0 { ball = 1 })",
      .scenarios = {{{}, {{"ended", 0.5}}, {"too_many_events"}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("`at` skips NaN and times outside the span, repeats repeats, and takes any order") {
  const double nan = not_a_number;
  const double above_half = std::nextafter(0.5, 1);
  for (const std::string declaration : {"param times[4]", "array times[n]"}) {
    TwoWayCase subject = {
        .name = declaration,
        .body = declaration + R"(
          state area; var level = 0; var fired: int = 0
          area' = way * level
          at way * times[j] for j in 0..len(times) { level += 1; fired = 10 * fired + j + 1 })",
        .scenarios = {{{{"times", {0, 0.25, 0.5, 1}}}, {{"fired", 1234, 0}, {"area", 2.25}}},
                      {{{"times", {nan, 0.25, nan, 0.5}}}, {{"fired", 24}, {"area", 1.25}}},
                      {{{"times", {nan, nan, nan, nan}}}, {{"fired", 0}, {"area", 0}}},
                      {{{"times", {-1, 0.5, 2, INFINITY}}}, {{"fired", 2}, {"area", 0.5}}},
                      {{{"times", {0.5, 0.5, 0.5, above_half}}}, {{"fired", 1234, 0}, {"area", 2}}},
                      {{{"times", {0, 1, 1, 2}}, {"start", 1}}, {{"fired", 23}, {"area", 0}}},
                      {{{"times", {0.1, 0.6, 0.5, 0.9}}}, {{"fired", 1324, 0}, {"area", 1.9}}},
                      {{{"times", {0.5, 0, 0.5, 0}}}, {{"fired", 2413, 0}, {"area", 3}}},
                      {{{"times", {0.6, nan, 0.5, nan}}}, {{"fired", 31}, {"area", 0.9}}}}};
    if (declaration.starts_with("array")) {
      subject.scenarios.push_back({{{"times", Numbers{}}}, {{"fired", 0}}});
      subject.scenarios.push_back({{{"times", {0, 0, 0, 0, 0, 0.5}}}, {{"fired", 123456, 0}, {"area", 5.5}}});
    }
    check_with_each_method(subject);
  }
}

TEST_CASE("each sample keeps its own schedule, in order or not") {
  const double nan = not_a_number;
  const RunResult run =
      model_of("param times[3]; state y; y' = -y; at times[j] for j in 0..3 { y += 1 }",
               "t1 = 2; rtol = 1e-8; atol = 1e-10")
          .run(Request().array("times", {4, 3}, {0, 1, 2, 1, 0.5, 2, 1.5, nan, nan, nan, nan, nan}));
  check_results(run, {{"y", std::exp(-2) + std::exp(-1) + 1}, {"status", 0}}, 0);
  check_results(run, {{"y", std::exp(-1.5) + std::exp(-1) + 1}, {"status", 0}}, 1);
  check_results(run, {{"y", std::exp(-0.5)}, {"status", 0}}, 2);
  check_results(run, {{"y", 0}, {"status", 0}}, 3);
}

TEST_CASE("fixed steps go back to their grid after events") {
  // Euler's method sums clock * step over the steps from 0, 0.25, 0.3, 0.5, 0.6 and 0.75.
  const TwoWayCase subject = {
      .body = R"(
        state sum; state y; var events: int = 0; sum' = way * clock; y' = way
        at way * 0.3 { events += 1 }
        when y > 0.6 { events += 1 })",
      .keys = "dt = 0.25; method = euler",
      .scenarios = {{{}, {{"sum", 0.4, 1e-14}, {"events", 2}, {"ended", 1, 0}}}},
  };
  check_both_ways(subject);
}

TEST_CASE("a model of a thousand states has events") {
  // One mode of the discrete heat equation, which is doubled whenever it has decayed to half.
  const double rate = 2 - 2 * std::cos(pi * 301 / 1001);
  const TwoWayCase subject = {
      .body = R"(
        const n = 1000
        state u[n] = [sin(pi * 301 * (i + 1) / (n + 1)) for i in 0..n]
        var doublings: int = 0
        let size = sqrt(2 * sum(u^2) / (n + 1))
        u[0]' = way * (u[1] - 2 * u[0])
        for i in 1..n - 1 { u[i]' = way * (u[i - 1] - 2 * u[i] + u[i + 1]) }
        u[n - 1]' = way * (u[n - 2] - 2 * u[n - 1])
        when size < 0.5 { u *= 2; doublings += 1 }
        output final = size
        output early = size at way * 0.5)",
      .scenarios = {{{{"end", 3}},
                     {{"doublings", 3}, {"final", 8 * std::exp(-3 * rate)}, {"early", std::exp(-rate / 2)}}}},
  };
  check_both_ways(subject);
}

}  // namespace kernelc::testing
