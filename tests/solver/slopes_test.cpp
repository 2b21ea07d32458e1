// `x'` in an expression.

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

TEST_CASE("an equation may read the slope of any element that does not need its own") {
  const double e = std::exp(-1.0);
  interpret_both_ways({"chain",
                       "",
                       R"(
    state lost; state r[3] = [1, 0, 0]; state copies[2]
    let outflow = -r'[0]
    lost' = outflow
    r[2]' = 2 * r[1]'
    for i in 0..2 { let share = r'[i + 1]; copies[i]' = sum(r'[0..i + 1]) + share }
    r[1]' = outflow
    r[0]' = -way * r[0])",
                       "",
                       {{{}, {{"lost", 1 - e}, {"r", {e, 1 - e, 2 - 2 * e}}, {"copies", {0, 2 - 2 * e}}}}}},
                      {"dopri5", "rodas4"});
}

// Element i is t * exp(-(i + 1) * t), which is largest at 1 / (i + 1), and falls fastest at twice that.
TEST_CASE("the slopes of a state that is too large for registers") {
  interpret_both_ways({"large",
                       "",
                       R"(
    state total; state u[40]
    total' = u'[1]
    for i in 0..40 { u[i]' = way * (exp(-(i + 1) * clock) - (i + 1) * u[i]) }
    output top[1] = clock when way * u'[3] < 0
    output steepest = way * peak_time(-way * u'[4])
    output early = way * u[1]' at way * 0.25
    output last = way * u'[1])",
                       "",
                       {{{},
                         {{"total", std::exp(-2.0)},
                          {"top", 0.25},
                          {"steepest", 0.4},
                          {"early", 0.5 * std::exp(-0.5)},
                          {"last", -std::exp(-2.0)}}}}},
                      {"dopri5"});
}

// The block sticks at 4 - sqrt(8) and slips at 4. In between, its equation would give t / 4.
TEST_CASE("while a sample slides, a slope is the mixture that it follows") {
  const double sticks = 4 - std::sqrt(8.0);
  interpret_both_ways({"block",
                       "",
                       R"(
    state v = 1
    v' = way * (-sign(v) + clock / 4)
    let a = way * v'
    output path = a at way * [1, 2, 3.5]
    output eases[2] = clock when a > -0.1
    output pushed[2] = [clock, a] when a > 0.25
    output midway[1] = a when clock > 3
    output most = peak(a)
    output last = a)",
                       "",
                       {{{{"end", 3.9}},
                         {{"path", {-0.75, 0, 0}},
                          {"eases", {sticks, not_a_number}},
                          {"pushed.count", 0},
                          {"midway", 0},
                          {"most", 0},
                          {"last", 0}}},
                        {{{"end", 6}}, {{"pushed", {5, 0.25, not_a_number, not_a_number}}, {"most", 0.5}}}}},
                      {"dopri5"});
}

TEST_CASE("a slope follows switches and vars, and has derivatives") {
  interpret_both_ways({"jumps",
                       "",
                       R"(
    param k = 2; state x = 1; var gain = 1
    x' = way * (if clock < 0.5 then gain else -k * x)
    at way * 0.25 { gain = 3 }
    output turns[2] = clock when way * x' < 0
    output path = way * x' at way * [0.25, 0.3]
    output fastest = peak(abs(x'))
    output by_k = diff(way * x', k)
    output early_by_k = diff(way * x', k) at way * 0.75)",
                       "",
                       {{{},
                         {{"turns", {0.5, not_a_number}},
                          {"path", {1, 3}},
                          {"fastest", 4},
                          {"by_k", 0, 1e-7},
                          {"early_by_k", -std::exp(-0.5)}}}}},
                      {"dopri5"});
}

// y = cos(t). The equation would multiply the interpolant's error by a million.
TEST_CASE("the slope of a stiff state is accurate in outputs and actions, and has no false roots") {
  interpret_both_ways({"stiff",
                       "",
                       R"(
    state y = 1
    y' = way * (-1e6 * (y - cos(clock)) - sin(clock))
    output path = way * y' at way * [1, 2, 3]
    output tops[2] = clock when way * y' < 0 if clock > 1
    output halfway[1] = way * y' when y < 0.5
    var kept = 0
    at way * 4 { kept = way * y' }
    output last = way * y')",
                       "",
                       {{{{"end", 8}},
                         {{"path", {-std::sin(1.0), -std::sin(2.0), -std::sin(3.0)}, 1e-6},
                          {"tops.count", 1},
                          {"halfway", -std::sqrt(0.75), 1e-6},
                          {"kept", -std::sin(4.0), 1e-6},
                          {"last", -std::sin(8.0), 1e-6}}}}},
                      {"rodas4"});
}

}  // namespace kernelc::testing
