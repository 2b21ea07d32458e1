// `diff` in a model: the total derivative of a value as reported.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

using std::exp;

TEST_CASE("derivatives by params, initial values and the ends of the span") {
  // y = k^2 exp(-2 k (end - start)), and z turns by end - start.
  const double decay = exp(-1.4);
  const double c = std::cos(1);
  const double s = std::sin(1);
  const TwoWayCase subject = {
      .body = R"(
        param k = 0.7; param rate = 2 * k
        state y = k^2; state z = [1, 0]
        y' = way * -rate * y; z' = way * [-z[1], z[0]]
        output by_k = diff(y, k); output by_y = diff(y, y); output by_z = diff(z, z)
        output by_ends = [diff(y, start), diff(y, end), diff(clock, end)])",
      .scenarios = {{{},
                     {{"by_k", (1.4 - 0.98) * decay},
                      {"by_y", decay},
                      {"by_z", {c, -s, s, c}},
                      {"by_ends", {1.4 * 0.49 * decay, -1.4 * 0.49 * decay, 1}}}},
                    {{{"rate", 1.4}}, {{"by_k", 1.4 * decay}}},
                    {{{"y", 0.49}}, {{"by_k", -0.98 * decay}, {"by_y", decay}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("derivatives of equations that are finite by way of an infinity") {
  // At the start, K / clock is infinite. The sigmoid's `exp` overflows for most of the way to its middle.
  const double heat = exp(-0.5);
  const TwoWayCase subject = {
      .body = R"(
        param K = 1; param n = 2
        state hill; state heat; state gate; state rest
        hill' = way / (1 + (K / clock)^n)
        heat' = way * exp(-K / clock) / max(clock, 1e-100)^2
        gate' = way / (1 + exp(2000 * (K - clock)))
        rest' = -way / (1 + K / rest)
        output by_K = diff([hill, heat, gate], K); output at_rest = diff(rest, rest))",
      // hill = 2 - K atan(2 / K), heat = exp(-K / 2) / K, gate = 2 - K, and near 0 rest' = -rest / K.
      .scenarios = {{{{"end", 2}}, {{"by_K", {0.4 - std::atan(2), -1.5 * heat, -1}}, {"at_rest", exp(-2)}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("a term that an infinite param divides has no derivative, however steep it is") {
  interpret_both_ways({.body = R"(
        param K = inf; param a = 0; state x = a; state y = 1
        x' = -way * x; y' = way * (sqrt(x) / K + a - y); output by_a = diff(y, a))",
                       .scenarios = {{{}, {{"by_a", 1 - exp(-1)}}}}},
                      {"dopri5"});
}

TEST_CASE("derivatives through the time and the size of a dose, of saved values and of a peak after it") {
  const double k = 0.7;
  const double before = exp(-k * 0.4);
  const double dosed = 2 * exp(-k * 0.6);
  const double seen = exp(-k * 0.9) + 2 * exp(-k * 0.5);
  const TwoWayCase subject = {
      .body = R"(
        param k = 0.7; param lag = 0.4; param dose = 2; param look = 0.9
        state y = 1; y' = way * -k * y
        at way * lag { y += dose }
        output by = [diff(y, k), diff(y, lag), diff(y, dose)]
        output seen = y at way * [0.2, look]
        output seen_by_lag = diff(seen, lag); output seen_by_look = diff(seen, look)
        output top = peak(y); output top_time = way * peak_time(y)
        output top_by = [diff(top, k), diff(top, lag), diff(top, dose), diff(top_time, lag)])",
      .scenarios = {{{},
                     {{"by", {-exp(-k) - 0.6 * dosed, k * dosed, dosed / 2}},
                      {"seen_by_lag", {0, 2 * k * exp(-k * 0.5)}},
                      {"seen_by_look", {0, -k * seen}},
                      {"top_by", {-0.4 * before, -k * before, 1, 1}}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("derivatives through a bounce, a `var` and a stop include the movement of the end") {
  // The ball lands at T = sqrt(2 x / g) = 1 with speed 10, and again at T (1 + 2 kept), where it stops.
  const TwoWayCase subject = {
      .body = R"(
        param g = 10; param kept = 0.5
        state x = 5; state v; var landed = -1
        x' = way * v; v' = way * -g
        when x < 0 { if landed < 0 { landed = clock; v = -kept * v } else { stop } }
        output landed_by = [diff(landed, g), diff(landed, x), diff(landed, kept)]
        output time_by = way * [diff(t, g), diff(t, x), diff(t, kept), diff(t, end)]
        output v_by = [diff(v, g), diff(v, x), diff(v, kept)]
        output x_by = [diff(x, g), diff(x, x), diff(x, kept)])",
      .scenarios = {{{{"end", 5}},
                     {{"landed_by", {-0.05, 0.1, 0}},
                      {"time_by", {-0.1, 0.2, 2, 0}},
                      {"v_by", {-0.25, -0.5, -10}},
                      {"x_by", {0, 0, 0}}},
                     {"stopped"}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("derivatives through switches that move") {
  const TwoWayCase subject = {
      .body = R"(
        param p = 0.4; state y[3]
        y' = way * [if clock < p then 5 else 2, if y[1] < p / 2 then 1 else 3, floor(clock / (0.75 * p))]
        output by_p = diff(y, p))",
      // The last has steps at 0.75 p, 1.5 p and 2.25 p.
      .scenarios = {{{}, {{"by_p", {3, -1, -4.5}}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("derivatives of a smooth peak and of its time") {
  // y = clock * exp(-k * clock) peaks at 1 / k.
  const TwoWayCase subject = {
      .body = R"(
        param k = 2; state source = 1; state y
        source' = way * -k * source; y' = way * (source - k * y)
        output by_k = [diff(peak(y), k), way * diff(peak_time(y), k)])",
      .scenarios = {{{}, {{"by_k", {-0.25 / std::numbers::e, -0.25}}}},
                    {{{"end", 0.25}}, {{"by_k", {-0.0625 * exp(-0.5), 0}}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("derivatives of a nonlinear model with every kind of event match finite differences") {
  const std::vector<double> centre = {0.8, 0.6, 1.3, 0.2};
  // Central differences err by about step^2, and by the solver's 1e-11 divided by the step.
  constexpr double step = 1e-5;
  constexpr double tolerance = 1e-5;
  std::vector<double> points = centre;
  for (std::size_t i = 0; i < centre.size(); ++i) {
    for (const double offset : {step, -step}) {
      points.insert(points.end(), centre.begin(), centre.end());
      points[points.size() - centre.size() + i] += offset;
    }
  }
  for (const std::string method : {"dopri5", "rodas4"}) {
    const RunResult run = model_of(R"(
      param p[4]
      state angle = 1 + p[3]; state rate; state wear; var knocks = 0
      angle' = rate
      rate' = -4 * sin(angle) - (if angle > p[3] then 0.3 else 0.1) * rate + (if t < p[1] then cos(t) else 0)
      wear' = 1 + knocks + angle^2
      when angle < -p[3] { knocks += rate^2 / 10; rate = -p[0] * rate }
      at p[2] * j for j in 1..3 { rate += p[1] * cos(angle + t) }
      when wear > 8 { stop }
      output seen = angle at 1.5 * p[2]
      output all = [angle, rate, knocks, t, seen, peak(rate)]
      output slopes = diff(all, p))",
                                   "t1 = 10; rtol = 1e-12; atol = 1e-12; method = " + method)
                              .run(Request().array("p", {9, 4}, points));
    REQUIRE(run.status_counts[static_cast<std::size_t>(Status::stopped)] == 9);
    REQUIRE(run["slopes"].shape() == Shape{9, 6, 4});
    for (std::size_t value = 0; value < 6; ++value) {
      for (std::size_t by = 0; by < 4; ++by) {
        const double expected =
            (at(run, "all", 6 * (2 * by + 1) + value) - at(run, "all", 6 * (2 * by + 2) + value)) /
            (2 * step);
        const double found = at(run, "slopes", 4 * value + by);
        CHECK_MESSAGE(std::abs(found - expected) <= tolerance * (1 + std::abs(expected)), method, ": value ",
                      value, " by ", by, " is ", found, ", not ", expected);
      }
    }
  }
}

}  // namespace kernelc::testing
