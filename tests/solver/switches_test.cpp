// Discontinuities in a right-hand side. Each answer is a closed form.

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {
namespace {

// Where the pieces are polynomials, a solver that lands on every switch is exact. Error control alone would
// leave about 1e-8.
constexpr double rounding = 1e-12;

}  // namespace

TEST_CASE("a pulse in time is found however brief it is") {
  const auto pulses_of = [](double width) {
    // The edges of a pulse are known to a few ulp of a time below 4.
    const double allowed = rounding + 1e-14 / width;
    return Scenario{
        {{"end", 4}, {"width", width}},
        {{"once", 1, allowed}, {"called", 1, allowed}, {"train", 4, allowed}, {"armed", 1, allowed}}};
  };
  const TwoWayCase subject = {
      .items = "fn box(x, from, width) { if x < from or x >= from + width { return 0 }; return 1 / width }",
      .body = R"(
        param width = 1; state once; state called; state train; state armed; var since = inf
        once' = way * (if 1 < clock < 1 + width then 1 / width else 0)
        called' = way * box(2 * clock - 1, 2, 2 * width) * 2
        train' = way * (if (clock + 0.25) % 1 < width then 1 / width else 0)
        armed' = way * (if since + 0.5 < clock < since + 0.5 + width then 1 / width else 0)
        at way * 2.125 { since = clock })",
      .scenarios = {pulses_of(0.125), pulses_of(1e-4), pulses_of(1e-9)},
  };
  check_with_each_method(subject);
}

TEST_CASE("the solver lands on every step of floor, ceil, round, int, sign, // and % in time") {
  // No two have a step at the same time, so none is found thanks to another.
  const TwoWayCase subject = {
      .body = R"(
        state y[8]
        y' = way * [floor(clock + 0.1), ceil(clock + 0.2), round(clock + 0.2), int(clock - 1.35),
                    sign(clock - 0.45), (clock + 0.4) // 1, ((clock + 0.25) % 1)^2, floor(0.15 - clock)])",
      .scenarios = {{{{"end", 3}}, {{"y", {3.3, 6.6, 5.1, 0.3, 2.1, 4.2, 1, -5.55}, rounding}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("a run may start and end on a switch") {
  const TwoWayCase subject = {
      .body = R"(
        state y[4]
        y' = way * [floor(clock), ceil(clock), if clock > 1 then 1 else 100, if clock < 3 then 1 else 100])",
      .scenarios = {{{{"start", 1}, {"end", 3}}, {{"y", {3, 5, 2, 2}, rounding}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("the solver lands on the knots of tables in time") {
  // Each table is one narrow spike of area 1. Its slope of 1e6 magnifies the rounding of the time.
  const TwoWayCase subject = {
      .body = R"(
        array knots[n]; array heights[n]
        const spike = [0, 0, 1000, 0, 0]
        state y[3]
        y' = way * [interp(clock, [0, 1, 1.001, 1.002, 3], spike),
                    pchip(clock, [0, 2, 2.001, 2.002, 3], spike),
                    interp(clock, knots, heights)])",
      .scenarios = {{{{"end", 3}, {"knots", {2.5, 2.501, 2.502}}, {"heights", {0, 1000, 0}}},
                     {{"y", {1, 1, 1}, 1e-10}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("`digitize` jumps at its knots, in time or in a state, which may slide there") {
  // `rises` reaches 2 at 1 / p + 1 / 4, and is held there.
  const TwoWayCase subject = {
      .body = R"(
        param p = 2
        state dosed; dosed' = way * [0, 1000, 0, 7][digitize(clock, [1, 1.001, 1e20])]
        state rises; rises' = way * [p, 4, -1][digitize(rises, [1, 2])]
        output by_p = diff(rises, p))",
      .scenarios = {{{{"end", 3}}, {{"dosed", 1}, {"rises", 2}, {"by_p", 0}}},
                    {{{"end", 0.625}}, {{"rises", 1.5}, {"by_p", 1}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("switches on the state are located, in functions and filters too") {
  const double period = 4 * std::sqrt(2);
  const TwoWayCase subject = {
      .items = R"(
        const levels = [0.3, 0.9]
        fn gear(x) = 1 + sum(1 for k in 0..2 if x >= levels[k]))",
      .body = R"(
        state plain; state stairs; state geared; state x = 1; state v
        plain' = way * (if plain < 1.1 then 1 else 3)
        stairs' = way * (1 + floor(min(stairs, 3.5)))
        geared' = way * gear(geared)
        x' = way * v; v' = way * -sign(x))",
      .scenarios = {{{{"end", 2}},
                     {{"plain", 3.8, rounding}, {"stairs", 11.0 / 3, rounding}, {"geared", 5.1, rounding}}},
                    {{{"end", 2 * period}}, {{"x", 1, rounding}, {"v", 0, rounding}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("an arm is never used where its condition is false") {
  const TwoWayCase subject = {
      .body = R"(
        state falling = 1; state rising = -2; state tank = 0.36; state areas[3]
        falling' = -way; rising' = way
        tank' = way * (if tank > 0 then -sqrt(tank) else 0)
        areas' = way * [if falling > 0 then sqrt(falling) else 0, if rising > 0 then sqrt(rising) else 0,
                        if clock < 0.25 then sqrt(0.25 - clock) else 0])",
      .scenarios = {{{{"end", 3}}, {{"areas", {2.0 / 3, 2.0 / 3, 1.0 / 12}}, {"tank", 0}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("an action that jumps over a switch changes the arm") {
  const TwoWayCase subject = {
      .body = R"(
        state x; state y; x' = way; y' = way * (if x > 0.7 then 1 else 0)
        at way * 0.25 { x += 1 }
        at way * 0.5 { x = 0.5 })",
      .scenarios = {{{}, {{"y", 0.25 + 0.3, rounding}}}},
  };
  check_with_each_method(subject);
}

}  // namespace kernelc::testing
