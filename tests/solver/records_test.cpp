// Records and guards.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/record_cases.hpp"

namespace kernelc::testing {
namespace {

void interpret_with_dopri5(const char* name, const char* body, const Scenario& scenario) {
  interpret_both_ways({name, "", body, "", {scenario}}, {"dopri5"});
}

}  // namespace

TEST_CASE("records, guards and slopes of an oscillator match its closed form") {
  interpret_both_ways(recorded_oscillator());
}

TEST_CASE("each sample of a batch has its own records, in every mode") {
  check_recording_neuron(Device::cpu);
}

TEST_CASE("records and guards see an instant before its actions, wherever they are written") {
  interpret_with_dopri5("order", R"(
    state x; var n: int = 0; var m: int = 0; var guarded: int = 0
    x' = way
    output before[3] = n when x > 0.4
    when x > 0.4 { n += 1; x = 0 }
    when x > 0.4 if n == 0 { guarded += 1 }
    output after[3] = n when x > 0.4
    output is_first[3] = n == 0 when x > 0.4
    output set_off[1] = [n, x] when n >= 2
    at way * 0.5 { m = 7 }
    output with_at[1] = m when clock >= 0.5)",
                        {{},
                         {{"before", {0, 1, not_a_number}},
                          {"after", {0, 1, not_a_number}},
                          {"is_first", {1, 0, 0}},
                          {"guarded", 1},
                          {"set_off", {2, 0}},
                          {"with_at", 0},
                          {"with_at.count", 1}}});
}

TEST_CASE("a guard fires nothing itself, and a firing that it refuses is not made up for") {
  interpret_with_dopri5("guard", R"(
    state x; var n: int = 0
    x' = way
    when x > 0.2 if x > 0.6 { n += 1 }
    when if x > 0.1 then x > 0.3 else false if (if n == 0 then true else false) { n += 10 }
    output at_start[1] = clock when x > -1
    output counted[0] = clock when sin(20 * x) > 0.5 if x > 0.3
    state y
    output unguarded[1] = clock when x > 0.5
    if false { y' = 0 } else { y' = way })",
                        {{},
                         {{"n", 10},
                          {"at_start", not_a_number},
                          {"at_start.count", 0},
                          {"counted.count", 3},
                          {"unguarded", 0.5}}});
}

TEST_CASE("a record takes the firing that stops the sample, and keeps its rows if the sample fails") {
  interpret_with_dopri5("stop", R"(
    state x; x' = way
    when x > 0.5 { stop }
    output last[2] = clock when x > 0.5)",
                        {{}, {{"last", {0.5, not_a_number}}, {"last.count", 1}}, {"stopped"}});
  interpret_with_dopri5(
      "failure", R"(
    state x = 1; x' = way * x^2
    output passed[3] = clock when x > 2 and x < 3 or x > 4
    at way * 0.8 { x = nan }
    output first = passed[0])",
      {{{"end", 2}},
       {{"passed", {0.5, 0.75, not_a_number}}, {"passed.count", 2}, {"first", not_a_number}},
       {"non_finite"}});
  interpret_with_dopri5(
      "a fault in the value", R"(
    const table = [5, 6]
    state x; x' = way
    output picked[4] = table[int(4 * x)] when sin(8 * pi * x) < 0)",
      {{}, {{"picked", {5, 6, not_a_number, not_a_number}}, {"ended", 0.625}}, {"invalid"}});
}

TEST_CASE("a record fires with an action that keeps the sample from sliding") {
  interpret_with_dopri5("friction", R"(
    state v = 0.5; v' = -way * sign(v)
    when v < 0 { stop }
    output halted[1] = clock when v < 0)",
                        {{}, {{"halted", 0.5}, {"ended", 0.5}}, {"stopped"}});
}

// A ball that is dropped from 1 lands at sqrt(2 / g), with the speed sqrt(2 * g), and again 2 * kept times as
// late.
TEST_CASE("the derivative of a record includes the movement of its root") {
  interpret_with_dopri5("ball", R"(
    param g = 8; param kept = 0.5; state x = 1; state v
    x' = way * v; v' = -way * g
    when x < 0 { v = -kept * v }
    output hits[3] = [clock, v] when x < 0
    output by_g = diff(hits, g)
    output by_kept[2] = diff(clock, kept) when x < 0)",
                        {{{"end", 1.2}},
                         {{"hits", {0.5, -4, 1, -2, not_a_number, not_a_number}},
                          {"by_g", {-1.0 / 32, -0.25, -1.0 / 16, -0.125, not_a_number, not_a_number}},
                          {"by_kept", {0, 1}, 1e-7}}});
}

TEST_CASE("a sample that turns stiff starts its records again, and a long record may be read") {
  const Model model = model_of(R"(
    param k; state y = 1
    y' = -(if t < 7 then 1 else k) * (y - cos(t)) - sin(t)
    output zeros[100000] = t when y == 0
    output last = zeros[zeros.count - 1])",
                               "t1 = 20; rtol = 1e-8; atol = 1e-10");
  const RunResult run = model.run(Request().each("k", {1, 1e7}));
  CHECK(run.turned_stiff == 1);
  Numbers zeros = {};
  zeros.elements.resize(100'000, not_a_number);
  for (int i = 0; i < 6; ++i) zeros.elements[i] = (i + 0.5) * std::numbers::pi;
  for (const int sample : {0, 1})
    check_results(run, {{"zeros", zeros}, {"zeros.count", 6}, {"last", zeros.elements[5]}}, sample);
}

}  // namespace kernelc::testing
