// Sliding along switches, sticking and slipping again. Each answer is a closed form.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

using std::numbers::pi;

TEST_CASE("a block sticks and slips, and its conditions see it at rest") {
  // It stops at 4 - sqrt(8), and slips at k.
  const double stop = 4 - std::sqrt(8);
  const double distance = stop - stop * stop / 2 + std::pow(stop, 3) / 24;
  const TwoWayCase subject = {
      .body = R"(
        param k = 4; state x; state v = 1; var n[4]; var slip = nan
        x' = way * v; v' = way * (-sign(v) + clock / k)
        when v > 0 { n[0] += 1; slip = clock }
        when v < 0 { n[1] += 1 }
        when v <= 0 { n[2] += 1 }
        when v == 0 { n[3] += 1 }
        output speeds = v at way * [1, 3, 5]
        output by_k = [diff(x, k), diff(v, k), diff(slip, k)])",
      .scenarios = {{{{"end", 6}},
                     {{"x", distance + 1.0 / 3},
                      {"n", {1, 0, 1, 1}, 0},
                      {"slip", 4},
                      {"speeds", {0.125, 0, 0.125}},
                      {"by_k", {-std::pow(stop, 3) / 96 - 7.0 / 12, -0.625, 1}}}},
                    {{{"end", 3}}, {{"x", distance}, {"v", 0, 0}}},
                    {{{"end", 6}, {"v", 0}}, {{"x", 1.0 / 3}, {"v", 0.5}, {"n", {1, 0, 0, 0}, 0}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("an action that could prevent sliding runs on arrival") {
  const TwoWayCase subject = {
      .body = R"(
        param halts = 0; state v = 1; var kicks = 0; v' = way * (if v > 0 then -1 else 1)
        when v < 0 { if halts > 0 { stop } else if kicks < 2 { v = 1; kicks += 1 } })",
      .scenarios = {{{{"end", 9}, {"halts", 1}}, {{"ended", 1}}, {"stopped"}},
                    {{{"end", 2.5}}, {{"v", 0.5}, {"kicks", 2}}},
                    {{{"end", 9}}, {{"v", 0}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a thermostat holds its level with the mean power, through a setback, a draught and a weak spell") {
  // It warms to 2 by log 2, and holds that with the power 2. From 5 on it cools to the level 1, by 5 + log 2.
  const double rise = std::log(2);
  const TwoWayCase subject = {
      .body = R"(
        param top = 2; param draught = 0; param later = 4; state heat; state used
        let level = if clock < 5 then top else 1
        let power = if heat < level then (if clock < 3 then 4 else later) else 0
        heat' = way * (power - heat); used' = way * power
        at way * 2 { heat -= draught }
        output highest = peak(heat); output by_top = diff(used, top))",
      .scenarios = {{{{"end", 4}},
                     {{"heat", 2}, {"used", 8 + 2 * rise}, {"highest", 2}, {"by_top", 5 - rise}}},
                    {{{"end", 7}}, {{"heat", 1}, {"used", 12 + rise}}},
                    {{{"end", 4}, {"draught", 1}}, {{"heat", 2}, {"used", 8 + 2 * rise + 2 * std::log(1.5)}}},
                    {{{"end", 4}, {"later", 1}}, {{"heat", 1 + std::exp(-1)}, {"used", 7 + 2 * rise}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a sample stays on a curved surface, on one that moves, and on a step of floor") {
  const TwoWayCase circle = {
      .body = R"(
        param r = 1; state x = 0.5; state y; let u = if x^2 + y^2 < r^2 then 1 else -1
        x' = way * (u * x - y); y' = way * (u * y + x)
        output radius = hypot(x, y); output by_r = diff(x, r))",
      .scenarios = {{{{"end", 10 * pi}}, {{"x", 1}, {"radius", 1, 3e-8}, {"by_r", 1}}}}};
  interpret_both_ways(circle);
  // The belt outruns the friction at clock = 1.
  const TwoWayCase belt = {.body =
                               "param grip = 2; state v = 0.5; v' = way * -grip * sign(v - clock^2); output "
                               "by_grip = diff(v, grip)",
                           .scenarios = {{{{"end", 0.9}}, {{"v", 0.81}, {"by_grip", 0}}},
                                         {{{"end", 2}}, {{"v", 3}, {"by_grip", 1}}}}};
  interpret_both_ways(belt);
  const TwoWayCase stairs = {
      .body = "state x = 3.3; x' = way * (1.5 - floor(x))",
      .scenarios = {{{{"end", 4}}, {{"x", 2, 0}}}, {{{"end", 9}, {"x", 0}}, {{"x", 2, 0}}}}};
  interpret_both_ways(stairs);
}

TEST_CASE("a leaking integrator saturates, and lets go when its input falls") {
  // From 2 on, x = 4 - clock - exp(2 - clock).
  const TwoWayCase subject = {
      .body = "state x = 0.9; let u = 3 - clock; x' = way * ((if x >= 1 and u > 0 then 0 else u) - x)",
      .scenarios = {{{{"end", 1.5}}, {{"x", 1, 0}}}, {{{"end", 4}}, {{"x", -std::exp(-2)}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("a brief push frees a block that the steps would stride over") {
  // The excess of the parabola over the friction lasts from 4.9 to 5.1.
  const TwoWayCase subject = {
      .body =
          "param side; state v = -0.01; v' = way * (side * max(0, 2 - 100 * (clock - 5)^2) - sign(v)); "
          "output fastest = peak(side * v)",
      .scenarios = {{{{"end", 100}, {"side", 1}}, {{"fastest", 2.0 / 15}, {"v", 0, 0}}},
                    {{{"end", 100}, {"side", -1}}, {{"fastest", 2.0 / 15}, {"v", 0, 0}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("two blocks stick to each other and to the floor") {
  // They share a speed from 2/3 on, and rest from 2 on. The lower one slips at 3 + 1, with the upper on it.
  const TwoWayCase subject = {
      .body = R"(
        param floor_grip = 0.5; state upper = 1; state lower
        upper' = way * -sign(upper - lower)
        lower' = way * (max(0, clock - 3) / 2 - sign(lower - upper) - floor_grip * sign(lower))
        output path = [upper, lower] at way * [0.5, 1, 3.5, 6]
        output by_grip = diff(upper, floor_grip))",
      .scenarios = {{{{"end", 6}}, {{"path", {0.5, 0.25, 0.25, 0.25, 0, 0, 0.5, 0.5}}, {"by_grip", -1}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("three contacts that say more than enough hold two blocks, up to their joint strength") {
  // The first block's two contacts hold 0.5 + 0.3, or with a strong link 0.5 + 1, and then both blocks go.
  const TwoWayCase subject = {
      .body = R"(
        param link; state u; state v
        u' = way * (clock - 0.5 * sign(u) - link * sign(u - v)); v' = way * (link * sign(u - v) - sign(v)))",
      .scenarios = {{{{"end", 0.75}, {"link", 0.3}}, {{"u", 0, 1e-15}, {"v", 0, 1e-15}}},
                    {{{"end", 1.8}, {"link", 0.3}}, {{"u", 0.5}, {"v", 0, 1e-15}}},
                    {{{"end", 2.5}, {"link", 5}}, {{"u", 0.25}, {"v", 0.25}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("blocks that rest under no force have derivatives when their neighbour slips") {
  // The first slips at 1, and its spring never frees the second: x = s - sin(s), with s = clock - grip.
  const TwoWayCase subject = {
      .body = R"(
        param grip = 1; state x[4]; state v[4]
        x' = way * v
        v' = way * ([clock - x[0], x[0] - x[1], x[1] - x[2], x[2] - x[3]] - grip * sign(v))
        output first = x[0]; output by_grip = diff(x, grip))",
      .scenarios = {{{{"end", 2}}, {{"first", 1 - std::sin(1)}, {"by_grip", {std::cos(1) - 1, 0, 0, 0}}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("many blocks stick at once, and a state too long for registers slides") {
  const TwoWayCase blocks = {.body = R"(
        state v[12] = linspace(0.1, 1.2, 12); state distance
        v' = way * -sign(v); distance' = way * sum(v))",
                             .scenarios = {{{{"end", 2}}, {{"distance", 3.25}}}}};
  interpret_both_ways(blocks, {"dopri5"});
  const TwoWayCase long_state = {.body = R"(
        state u[200]; u' = way * ((if u[0] < 0.5 then 1 else 0) - u)
        output last = u[199])",
                                 .scenarios = {{{{"end", 3}}, {{"last", 0.5}}}}};
  interpret_both_ways(long_state, {"dopri5"});
}

TEST_CASE("samples that slide keep their bits beside those that do not") {
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const Model model = model_of(R"(
      param grip = uniform(0, 2); state x; state v
      x' = v; v' = 1.5 * sin(t) - x - grip * sign(v)
      output path = x at [2, 4])",
                                 "t1 = 12", {.precision = precision});
    const RunResult whole = run_in_every_mode(model, {.samples = 100}, Device::cpu);
    CHECK(whole.status_counts[0] == 100);
    for (int sample = 0; sample < 100; ++sample) {
      CHECK(difference(model.run({.samples = 1, .first = sample}), 0, whole, sample, 1) == "");
      CHECK((std::abs(at(whole, "path", std::size_t{2} * sample)) < 1e-9) ==
            (at(whole, "grip", sample) > 1.5));
    }
  }
}

}  // namespace kernelc::testing
