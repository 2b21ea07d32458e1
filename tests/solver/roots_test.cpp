// Roots that are easy to miss: of an `==`, at a branch cut, atop a steep rise, and under a ball at rest. Each
// answer is a closed form.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

using std::numbers::pi;

TEST_CASE("an equality fires once for each crossing, among other conditions and in functions") {
  const TwoWayCase subject = {
      .items = "fn is_at(x, level) = x == level",
      .body = R"(
        state x = 1; state v; var n[6]; var last = nan; x' = way * v; v' = way * -x
        when x == 0.5 { n[0] += 1; last = clock }
        when x == 0.5 and v > 0 { n[1] += 1 }
        when x == 0 or is_at(v, 0.3) { n[2] += 1 }
        when x != 0.2 { n[3] += 1 }
        when v == 0 { n[4] += 1 }
        when min(clock, 3) == 3 { n[5] += 1 })",
      .scenarios = {{{{"end", 20}}, {{"n", {7, 3, 12, 6, 6, 1}, 0}, {"last", 6 * pi + pi / 3}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("an equality in time is landed on, and sides that jump past each other have not met") {
  const TwoWayCase subject = {
      .body = R"(
        param top = 7; state saw; var n[6]; var once = nan; saw' = way
        when clock % 24 == 0 { n[0] += 1 }
        when clock % 24 == 8 { n[1] += 1 }
        when clock == 0.3 { once = clock }
        when floor(clock) == 3 { n[2] += 1 }
        when saw == top { saw = 0; n[3] += 1 }
        when saw == 2 { n[4] += 1 }
        when 2 * n[3] == 3 { n[5] += 1 }
        output by_top = diff(saw, top))",
      .scenarios = {{{{"end", 50}}, {{"n", {2, 2, 1, 7, 7, 0}, 0}, {"once", 0.3, 0}, {"by_top", -7}}},
                    {{{"end", 8}}, {{"n", {0, 1, 1, 1, 1, 0}, 0}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("an equality fires from inside a loop of run-time length") {
  const TwoWayCase subject = {
      .body = R"(
        array marks[m]; state saw; var n[2]; saw' = way
        when any(clock == marks[j] for j in 0..m) { n[0] += 1 }
        when any(saw == marks[j] for j in 0..m) { n[1] += 1 }
        when saw > 3 { saw = 0 })",
      .scenarios = {{{{"end", 7.5}, {"marks", {2.5, 0.3, 7, 1}}}, {{"n", {4, 8}, 0}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("a ball bounces on an equality, and does not fall through it") {
  const TwoWayCase subject = {
      .body = R"(
        param kept; param ground = 0; state x = ground + 5; state v; x' = way * v; v' = way * -10
        when x == ground { v = -kept * v })",
      .scenarios = {{{{"end", 10.5}, {"kept", 1}}, {{"x", 3.75}, {"v", -5}}},
                    {{{"end", 10.5}, {"kept", 1}, {"ground", 1000}}, {{"x", 1003.75}, {"v", -5, 1e-5}}},
                    {{{"end", 4}, {"kept", 0.5}}, {{"ended", 3, 1e-3}, {"x", 0}}, {"too_many_events"}},
                    {{{"end", 4}, {"kept", 0}}, {{"ended", 1}, {"x", 0}}, {"too_many_events"}}}};
  interpret_both_ways(subject);
}

TEST_CASE("a derivative sees the jump at each function's branch cut") {
  using Complex = std::complex<double>;
  const std::vector<std::pair<std::string, Complex (*)(Complex)>> functions = {
      {"complex(atan2(im(z), re(z)), arg(z))", [](Complex z) { return Complex(arg(z), arg(z)); }},
      {"log(z) + sqrt(z) + z^0.3", [](Complex z) { return log(z) + sqrt(z) + pow(z, 0.3); }},
      {"asin(z) + 3 * acos(z)", [](Complex z) { return asin(z) + 3.0 * acos(z); }},
      {"asinh(z) + acosh(z)", [](Complex z) { return asinh(z) + acosh(z); }},
      {"atan(z) + atanh(z)", [](Complex z) { return atan(z) + atanh(z); }}};
  for (const auto& [text, exact] : functions) {
    TwoWayCase subject = {.name = text,
                          .body = fmt::format(R"(
        param a = 1; param radius; state y[2]
        let z = radius * exp(complex(0, clock - a)); let w = {}
        y' = way * [re(w), im(w)]
        output by_a = diff(y, a))",
                                              text)};
    for (const double radius : {0.5, 2.0}) {
      const Complex by_a = exact(std::polar(radius, -1.0)) - exact(std::polar(radius, 5.0));
      subject.scenarios.push_back(
          {{{"end", 6}, {"radius", radius}}, {{"by_a", {by_a.real(), by_a.imag()}, 1e-6}}});
    }
    interpret_both_ways(subject, {"dopri5"});
  }
}

TEST_CASE("atan2 is a switch on a state, and along the axis") {
  const TwoWayCase subject = {
      .body = R"(
        param a = 1; state x = 1; state y; state area; state flat
        x' = way * -a * y; y' = way * a * x; area' = way * atan2(y, x); flat' = way * atan2(0, clock - a)
        output by_a = [diff(area, a), diff(flat, a)])",
      .scenarios = {
          {{{"end", 1.5 * pi}}, {{"area", pi * pi / 8}, {"flat", pi}, {"by_a", {-7 * pi * pi / 8, pi}}}}}};
  interpret_both_ways(subject);
}

TEST_CASE("a root is reached however steep the rise to it, and a blow-up with none fails") {
  // y = -log(1 - clock), and q = y.
  TwoWayCase subject = {.body = R"(
        param top; param k = 1; state y; state q; y' = way * k * exp(y); q' = way * k * exp(y)
        when y > top { stop }
        output highest = peak(y); output by_k = diff(clock, k))"};
  for (const double top : {40.0, 100.0}) {
    subject.scenarios.push_back({{{"end", 2}, {"top", top}},
                                 {{"ended", 1}, {"y", top}, {"q", top}, {"highest", top}, {"by_k", -1, 1e-5}},
                                 {"stopped"}});
  }
  subject.scenarios.push_back({{{"end", 2}, {"top", 1e4}}, {{"ended", 1}}, {"step_too_small"}});
  interpret_both_ways(subject);

  const TwoWayCase capped = {.body = "state y = 1; y' = way * (if y < 1e30 then y^2 else 0)",
                             .scenarios = {{{{"end", 2}}, {{"y", 1e30}}}}};
  interpret_both_ways(capped);
  const TwoWayCase collapse = {.body = "state r = 1; r' = way * -1 / r; when r <= 0 { stop }",
                               .scenarios = {{{{"end", 2}}, {{"ended", 0.5}, {"r", 0}}, {"stopped"}}}};
  interpret_both_ways(collapse);
}

TEST_CASE("a ball that is stopped on the floor never goes through it") {
  for (const char* landing : {"when x < 0 { v = 0 }", "when x <= 0 { x = 0; v = 0 }",
                              "when x < 0 { v = if v > -20 then 0 else -v }",
                              "when x < 0 { v = 0; g = 0 }\nwhen x < -1 { stop }"}) {
    const TwoWayCase subject = {
        .name = landing,
        .body = fmt::format(
            "state x = 5; state v; var g = 10; x' = way * v; v' = way * (if clock > 2 then -1 else -g)\n{}",
            landing),
        .scenarios = {{{{"end", 5}}, {{"x", 0}}, {"too_many_events"}}}};
    interpret_both_ways(subject);
  }
}

TEST_CASE("a `when` whose condition rightly stays true lets the sample go on") {
  const TwoWayCase subject = {
      .body = R"(
        state x = 5; state v; state other = 1; state level; state ball = 5; state speed
        var n = 0; var valve = 1; var g = 10
        x' = way * v; v' = way * -10; other' = 0; level' = way * (valve + max(clock - 2, 0))
        ball' = way * speed; speed' = way * -g
        when x < 0 { n += 1; other = 0; v *= 0.5 }
        when level > 0.5 { valve = 0 }
        when ball < 0 { speed = 0; g = 0 })",
      .scenarios = {{{{"end", 3}}, {{"x", -30}, {"n", 1}, {"level", 1}, {"ball", 0}}}}};
  interpret_both_ways(subject);
}

}  // namespace kernelc::testing
