// The clauses of a `when`, and values that are saved after actions.

#include <doctest/doctest.h>

#include <cmath>

#include "tests/solver/solving.hpp"
#include "tests/support/network_case.hpp"

namespace kernelc::testing {
namespace {

void interpret_queue(const char* body, const Scenario& scenario, const char* keys = "") {
  interpret_both_ways({"a queue", "", body, keys, {scenario}}, {"dopri5"});
}

}  // namespace

TEST_CASE("each clause of a `when` holds with each method, and in every mode") {
  check_with_each_method(network_with_queue());
}

TEST_CASE("firings overtake one another, each with its own delay and values") {
  interpret_queue(
      R"(
    state x; var log = 0; var total = 0
    x' = way
    when sin(2 * pi * (clock - 0.25)) > 0 after 7 - 2 * clock with n = round(clock + 0.75) {
      log = 10 * log + n
      total += clock
    })",
      // They fire at 0.25, 1.25 and 2.25, and run at 6.75, 5.75 and 4.75. The next has a delay of 0.5.
      {{{"end", 4.2}}, {{"log", 4}, {"total", 3.75}}});
  interpret_queue(R"(
    state x; var log = 0
    x' = way
    when sin(2 * pi * (clock - 0.25)) > 0 if clock < 3 after 7 - 2 * clock with n = round(clock + 0.75) {
      log = 10 * log + n
    })",
                  {{{"end", 8}}, {{"log", 321}}});
}

TEST_CASE("conditions and priorities are read again between any two queued firings") {
  interpret_queue(R"(
    state x; var log = 0; var flag = 0; var rank = 0
    x' = way
    when clock > 0.5 priority 9 { log = 10 * log + 1; flag = 1 }
    when clock > 0.5 priority 7 { log = 10 * log + 3; flag = 0; rank = 6 }
    when flag > 0 priority 8 { log = 10 * log + 2 }
    when flag > 0 priority 1 not persistent { log = 10 * log + 9 }
    when clock > 0.5 after 0 { log = 10 * log + 6 }
    when clock > 0.5 priority 5 { log = 10 * log + 5 }
    when clock > 0.5 priority rank { log = 10 * log + 4 }
    when clock > 0.5 { log = 7 })",
                  {{}, {{"log", 7123456}}});
}

TEST_CASE("a firing that is not persistent is lost, even if its condition is true again by its time") {
  interpret_queue(R"(
    state x; var first = nan
    x' = way
    when x > 0.1 and not (0.2 < x and x < 0.21) after 0.5 not persistent { if isnan(first) { first = clock } })",
                  {{}, {{"first", 0.71}}});
}

TEST_CASE("derivatives follow a root, a delay and a captured value") {
  // x reaches 1 at 1 / v, and `lag` later y starts from 2 * v at the rate 3.
  interpret_queue(R"(
    param v = 4; param lag = 0.5; state x; state y; var rate = 0
    x' = way * v; y' = way * rate
    when x > 1 after lag with start = 2 * v * x { y = start; rate = 3 }
    output by_v = diff(y, v); output by_lag = diff(y, lag))",
                  {{}, {{"y", 8.75}, {"by_v", 2 + 3.0 / 16}, {"by_lag", -3}}});
}

TEST_CASE("a bad delay, or too many firings at once, fails the sample") {
  const char* body = R"(
    param lag; state x; var n = 0
    x' = way
    when sin(2 * pi * (clock - 0.5)) > 0 after lag { n += 1 })";
  interpret_queue(body, {{{"lag", -1}}, {{"ended", 0.5}}, {"invalid"}});
  interpret_queue(body, {{{"lag", not_a_number}}, {{"ended", 0.5}}, {"invalid"}});
  interpret_queue(body, {{{"lag", 256.25}, {"end", 300}}, {{"n", 44}}});
  interpret_queue(body, {{{"lag", 1000}, {"end", 300}}, {{"ended", 257.5}}, {"too_many_events"}});
}

TEST_CASE("values are saved after the actions of their time, at the ends too") {
  interpret_queue(R"(
    state x; var n = 0
    x' = way
    at way * [0, 0.3, 1] { n += 1 }
    when clock > 0 { n += 10 }
    when clock >= 0.5 after 0.25 { n += 100 }
    when clock >= 1 { n += 1000 }
    output seen = n at way * [0, 0.1 * 3, 0.5, 0.75, 1]
    param drift = 0.1
    output computed = n at way * (drift * 3))",
                  {{}, {{"seen", {1, 12, 12, 112, 1113}}, {"computed", 12}}}, "saved = after");
}

TEST_CASE("what holds at one time alone fires before what holds past it, with no value saved there") {
  interpret_queue(R"(
    state x; var log = 0
    x' = way
    when clock > 0.5 { log = 10 * log + 3 }
    when clock >= 0.5 and clock <= 0.5 { log = 10 * log + 2 }
    when clock <= 0 from t0 { log = 10 * log + 1 })",
                  {{}, {{"log", 123}}}, "saved = after");
  interpret_queue("state x; var n = 0; x' = way; when clock <= 0 from t0 { n += 1 }", {{}, {{"n", 1}}});
}

TEST_CASE("equal priorities have equal chances, by the seed") {
  const Model model = model_of(R"(
    state x; var winner = 0
    x' = 1
    when t > 0.5 and winner == 0 priority 1 not persistent { winner = 1 }
    when t > 0.5 and winner == 0 priority 1 not persistent { winner = 2 }
    when t > 0.5 and winner == 0 priority 1 not persistent { winner = 3 })",
                               "t1 = 1");
  constexpr std::int64_t samples = 9000;
  const RunResult run = model.run({.samples = samples});
  std::map<double, double> wins;
  for (std::int64_t i = 0; i < samples; ++i) ++wins[at(run, "winner", i)];
  // Four standard deviations of a binomial count.
  for (const double winner : {1, 2, 3}) CHECK(std::abs(wins[winner] - 3000) < 4 * std::sqrt(2000.0));
  CHECK(difference(model.run({.samples = 1, .first = 77}), 0, run, 77, 1) == "");
  CHECK(difference(model.run({.samples = samples, .seed = 1}), run) != "");
}

}  // namespace kernelc::testing
