// Events that are easy to lose with success reported. Each answer is a closed form.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

using std::exp;
using std::numbers::pi;

TEST_CASE("a ball does not fall through the floor, whatever it keeps and wherever the floor is") {
  TwoWayCase subject = {.body = R"(
        param kept; param ground; state x = ground + 5; state v
        x' = way * v; v' = way * -10
        when x < ground { v = -kept * v })"};
  for (const double kept : {0.01, 0.1, 0.5, 0.9}) {
    for (const double ground : {0.0, 1000.0}) {
      subject.scenarios.push_back({{{"end", 40}, {"kept", kept}, {"ground", ground}},
                                   {{"ended", 1 + 2 * kept / (1 - kept), 1e-3}, {"x", ground, 1e-6}},
                                   {"too_many_events"}});
    }
  }
  interpret_both_ways(subject);
}

TEST_CASE("a root is found though its condition, or an equation, has no value beyond it") {
  const TwoWayCase condition = {
      .body = "state y = 2; y' = -way; when log(y) < -3 { stop }",
      .scenarios = {{{{"end", 10}}, {{"ended", 2 - exp(-3)}}, {"stopped"}}},
  };
  interpret_both_ways(condition);
  const TwoWayCase equation = {
      .body = "state y = 1; state area; y' = -way; area' = way * sqrt(y); when y <= 0 { stop }",
      .scenarios = {{{{"end", 5}}, {{"ended", 1}, {"area", 2.0 / 3}}, {"stopped"}}},
  };
  interpret_both_ways(equation);
}

TEST_CASE("a tank drains to its root, wherever the steps and their interpolants' stages fall") {
  TwoWayCase subject = {.body = "param k; state h = 1; h' = way * -k * sqrt(h); when h <= 0 { stop }"};
  // The level is the square of the time left, so an error of atol in it is 1e-5 in the time.
  for (int i = 0; i < 12; ++i) {
    const double k = 0.8 + 0.2 * i;
    subject.scenarios.push_back({{{"end", 3}, {"k", k}}, {{"ended", 2 / k, 1e-4}}, {"stopped"}});
  }
  interpret_both_ways(subject, {"dopri5", "dop853", "rkf78", "rodas4"});
}

TEST_CASE("a square wave written with a sine is followed where the states would allow long steps") {
  const TwoWayCase subject = {
      .body = "state y; y' = way * (if sin(clock) > 0 then 1 else 0)",
      .scenarios = {{{{"end", 20 * pi}}, {{"y", 10 * pi}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a `when` over an array too long to write out fires at its first element to turn") {
  const TwoWayCase subject = {
      .body = "state y[200] = linspace(0, 1, 200); y' = way; when any(y > 2) { stop }",
      .scenarios = {{{{"end", 9}}, {{"ended", 1}}, {"stopped"}}},
  };
  interpret_both_ways(subject, {"dopri5"});
}

TEST_CASE("events at one instant each move by their own derivative") {
  const TwoWayCase subject = {
      .body = R"(
        param p = 1; state dosed[2]; state switched[2]
        dosed' = way * -dosed
        switched' = way * [if clock > p then 1 else 0, if clock > 1 then 1 else 0]
        at way * p { dosed[0] += 1 }
        at way { dosed[1] += 1 }
        output dosed_by_p = diff(dosed, p); output switched_by_p = diff(switched, p))",
      .scenarios = {{{{"end", 2}}, {{"dosed_by_p", {exp(-1), 0}}, {"switched_by_p", {-1, 0}}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a dose and an infusion that begin with the run move into it") {
  const TwoWayCase subject = {
      .body = R"(
        param lag = 0; state dosed; state infused
        dosed' = way * -dosed
        infused' = way * (if lag <= clock < lag + 1 then 1 else 0)
        at way * lag { dosed += 1 }
        output by_lag = [diff(dosed, lag), diff(infused, lag)])",
      .scenarios = {{{{"end", 2}}, {{"by_lag", {exp(-2), 0}}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("an empty span has a derivative by its end") {
  const TwoWayCase subject = {
      .body = "state y = 2; y' = way * -y; output by_end = diff(y, end)",
      .scenarios = {{{{"end", 0}}, {{"by_end", -2}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a flyby is seen inside a step that is far longer than it") {
  const TwoWayCase subject = {
      .body = "state r = [-100, 3]; r' = way * [7, 0]; when norm(r) < 5 { stop }",
      .scenarios = {{{{"end", 1000}}, {{"ended", 96.0 / 7}}, {"stopped"}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a peak sees a pulse that is open at both ends, and a sharp peak has its derivatives") {
  const TwoWayCase subject = {
      .body = R"(
        param p = 3; state y; state given
        let pulse = if 1 < clock < 1.01 then 100 else 0
        y' = way; given' = way * pulse
        output top = peak(pulse)
        output by_p = [diff(peak(min(y, 2 * p - y)), p), way * diff(peak_time(min(y, 2 * p - y)), p)])",
      .scenarios = {{{{"end", 10}}, {{"top", 100}, {"by_p", {1, 1}}}}},
  };
  interpret_both_ways(subject);
}

TEST_CASE("a `var` can be saved and have a peak, and an int is NaN at a time never reached") {
  const TwoWayCase subject = {
      .body = R"(
        state y; var count: int = 0; var level = 0; y' = way
        at way * 0.5 { count += 1; level = 3 }
        at way * 0.75 { level = 2 }
        output counts = count at way * [0.25, 0.75, 9]
        output top = [peak(level), way * peak_time(level)])",
      .scenarios = {{{}, {{"counts", {0, 1, not_a_number}}, {"top", {3, 0.5}}}}},
  };
  interpret_both_ways(subject);
}

}  // namespace kernelc::testing
