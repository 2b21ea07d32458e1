#include "tests/support/hard_event_cases.hpp"

#include <cmath>

namespace kernelc::testing {
namespace {

TwoWayCase short_pulse() {
  return {.name = "a short pulse is not stepped over",
          .body = "state y; y' = way * (-y + (if 1 < clock < 1.01 then 100 else 0))",
          .scenarios = {{{{"end", 2}}, {{"y", 0.369724985060333}}}}};
}

TwoWayCase hidden_crossings() {
  return {.name = "two crossings do not hide in one step",
          .body = R"(
            state y = -120; var found: int = 0; var roots[3]
            y' = way * (3 * clock^2 + 12 * clock - 4)
            when y > 0 { roots[found] = clock; found += 1 }
            when y < 0 { roots[found] = clock; found += 1 })",
          .scenarios = {{{{"start", -8}, {"end", 4}}, {{"found", 3}, {"roots", {-6, -2, 2}}}}}};
}

TwoWayCase start_on_surface() {
  return {.name = "a start on the surface neither fires nor loops",
          .body = "state x; state v = 10; x' = way * v; v' = way * -10; when x < 0 { stop }",
          .scenarios = {{{{"end", 5}}, {{"ended", 2}, {"v", -10}}, {"stopped"}}}};
}

TwoWayCase bounces() {
  return {.name = "no bounce is missed, and a pile of them ends the sample",
          .body = R"(
            param kept = 1; state x = 5; state v
            x' = way * v; v' = way * -10
            when x < 0 { v = -kept * v })",
          .scenarios = {
              {{{"end", 10.5}}, {{"x", 3.75}, {"v", -5}}},
              {{{"end", 2.6}, {"kept", 0.5}}, {{"x", 0.075}, {"v", 0.25}}},
              {{{"end", 4}, {"kept", 0.5}}, {{"ended", 3, 1e-3}, {"x", 0, 1e-6}}, {"too_many_events"}}}};
}

TwoWayCase simultaneous_events() {
  return {.name = "neither of two simultaneous events is lost",
          .body = R"(
            state a = 1; state b = 1; a' = way * -a; b' = way * -b
            when clock > 1 { a += 1 }
            when clock > 1 { b += 1 })",
          .scenarios = {{{{"end", 5}}, {{"a", 0.0250535858878196}, {"b", 0.0250535858878196}}}}};
}

TwoWayCase root_on_boundary() {
  return {.name = "a root on a step boundary fires once",
          .body = R"(
            state y; var reached: int = 0; var passed: int = 0; y' = way
            when y >= 0.5 { reached += 1 }
            when y > 0.75 { passed += 1 })",
          .keys = "dt = 0.25",
          .scenarios = {{{}, {{"reached", 1}, {"passed", 1}, {"y", 1}}}}};
}

TwoWayCase action_at_start() {
  return {.name = "an action at t0 is not skipped",
          .body = "state y; y' = way * -y; at way * j for j in 0..2 { y += 1 }",
          .scenarios = {{{{"end", 2}}, {{"y", 0.503214724408055}}}}};
}

TwoWayCase awkward_saved_times() {
  const double half = std::exp(-0.5);
  return {
      .name = "values are saved at the ends and twice over, but not after a stop",
      .body = R"(
            param floor = 0; state y = 1; y' = way * -y
            when y < floor { stop }
            output saved = y at way * [0, 0, 0.5, 1, 1]
            output gap = saved[4] - y)",
      .scenarios = {{{}, {{"saved", {1, 1, half, std::exp(-1), std::exp(-1)}}, {"gap", 0, 0}}},
                    {{{"floor", 0.5}}, {{"saved", {1, 1, half, not_a_number, not_a_number}}}, {"stopped"}}}};
}

TwoWayCase moving_event() {
  return {.name = "a derivative knows that the event moves",
          .body = "param p = 0.75; state u; u' = way; when u > p { u = 0 }; output by_p = diff(u, p)",
          .scenarios = {{{}, {{"u", 0.25}, {"by_p", -1}}}}};
}

TwoWayCase controlled_derivative() {
  return {.name = "a derivative gets error control",
          .body = "state y; y' = way * -y; output by_y = diff(y, y)",
          .scenarios = {{{{"end", 10}}, {{"y", 0, 0}, {"by_y", std::exp(-10)}}}}};
}

TwoWayCase rounded_last_action() {
  return {.name = "rounding does not drop the last action",
          .body = "state y; var actions: int = 0; y' = way; at way * 0.1 * j for j in 0..=3 { actions += 1 }",
          .scenarios = {{{{"end", 0.3}}, {{"actions", 4}, {"ended", 0.3, 0}}}}};
}

TwoWayCase chatter() {
  return {.name = "a switch does not chatter for ever",
          .body = "state x = 1; x' = way * (if x > 0 then -1 else 1)",
          .keys = "max_steps = 10000",
          .scenarios = {{{{"end", 2}}, {{"x", 0, 0}}}}};
}

}  // namespace

std::vector<TwoWayCase> hard_event_cases() {
  return {short_pulse(),         hidden_crossings(),      start_on_surface(),    bounces(),
          simultaneous_events(), root_on_boundary(),      action_at_start(),     awkward_saved_times(),
          moving_event(),        controlled_derivative(), rounded_last_action(), chatter()};
}

}  // namespace kernelc::testing
