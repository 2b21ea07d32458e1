// Conditions and peaks on `x'`, where the equations give a poor value of it.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

TEST_CASE("a state that settles has no maximum") {
  const TwoWayCase settling{
      "settling",
      "",
      R"(
    param k = 50; state x = 0
    x' = -way * k * (x - 1)
    output tops[1] = clock when way * x' < 0
    output calm[2] = clock when abs(x') < 0.01)",
      "",
      {{{{"end", 20}}, {{"tops.count", 0}, {"calm", {std::log(5000.0) / 50, not_a_number}, 1e-6}}}}};
  interpret_both_ways(settling);
  TwoWayCase fixed = settling;
  fixed.keys = "dt = 0.05";
  fixed.scenarios[0].expected = {{"tops.count", 0}};
  interpret_both_ways(fixed, {"rk4"});
}

// The slopes are 2 k exp(-2 k t) and k exp(-k t), which cross once.
TEST_CASE("two slopes that tend to 0 are compared only while they can be told apart") {
  interpret_both_ways(
      {"pair",
       "",
       R"(
    state x = 0; state y = 0
    x' = -way * 10 * (x - 1)
    y' = -way * 5 * (y - 1)
    output behind[2] = clock when way * x' < way * y'
    output ahead[1] = clock when way * x' > way * y')",
       "",
       {{{{"end", 30}}, {{"behind", {std::log(2.0) / 5, not_a_number}}, {"ahead.count", 0}}}}},
      {"dopri5"});
}

// The time of the maximum is from SciPy's Radau at rtol = 1e-10.
TEST_CASE("Robertson's problem has one maximum and no minimum") {
  interpret_both_ways({"robertson",
                       "",
                       R"(
    state a = 1; state b = 0; state c = 0
    a' = way * (-0.04 * a + 1e4 * b * c)
    b' = way * (0.04 * a - 1e4 * b * c - 3e7 * b * b)
    c' = way * 3e7 * b * b
    output tops[2] = clock when way * b' < 0
    output lows[1] = clock when way * b' > 0)",
                       "",
                       {{{{"end", 4e10}}, {{"tops", {0.00455739, not_a_number}, 1e-6}, {"lows.count", 0}}}}},
                      {"rodas4"});
}

// x = 2 + sin(t), whatever k is. The action changes the stiffness, and not the slope.
TEST_CASE("the maxima and the steepest fall of a fast state that follows a slow one") {
  using std::numbers::pi;
  TwoWayCase buffer{
      "buffer",
      "",
      R"(
    param first = 1e7; state x = 2; var k = first
    x' = way * (-k * (x - 2 - sin(clock)) + cos(clock))
    at way * 3.5 { k = k / 10 }
    output tops[3] = clock when way * x' < 0
    output steepest = peak(-way * x')
    output fastest = peak(abs(x')))",
      "",
      {{{{"end", 9}},
        {{"tops", {pi / 2, 5 * pi / 2, not_a_number}, 1e-6}, {"steepest", 1, 1e-6}, {"fastest", 1, 1e-6}}}}};
  interpret_both_ways(buffer, {"rodas4"});
  buffer.scenarios[0].inputs.emplace("first", 200);
  interpret_both_ways(buffer, {"dopri5"});
}

// x = -log(1 - t), whose slope passes 1e30 closer to 1 than the clock can tell.
TEST_CASE("a very steep rise reaches a condition on its slope") {
  interpret_both_ways({"spike",
                       "",
                       R"(
    state x = 0
    x' = way * exp(x)
    when way * x' > 1e30 { stop })",
                       "",
                       {{{{"end", 2}}, {{"x", std::log(1e30)}, {"ended", 1}}, {"stopped"}}}},
                      {"dopri5"});
}

// The slopes are cos(t) and -sin(t).
TEST_CASE("a slope may be compared in a loop") {
  interpret_both_ways({"loop",
                       R"(
    fn falling(slopes[2], n: int) {
      var count: int = 0
      for i in 0..n { if slopes[i] < 0 { count += 1 } }
      return count
    })",
                       R"(
    param n: int = 2; state u[2] = [0, 1]
    u' = way * [u[1], -u[0]]
    output both[2] = clock when falling(way * u', n) == 2)",
                       "",
                       {{{{"end", 7}}, {{"both", {std::numbers::pi / 2, not_a_number}}}}}},
                      {"dopri5", "rodas4"});
}

// With a push of 0.3 the block never moves. With 3 it gains speed at 2, also after it has been stopped.
TEST_CASE("a sample on a switch has the slope that it goes on with") {
  const auto expecting = [](double slope) {
    return std::vector<Expectation>{{"first", slope},   {"most", slope},
                                    {"least", slope},   {"drops.count", 0},
                                    {"leaps.count", 0}, {"moves.count", slope > 0 ? 2.0 : 0.0}};
  };
  const TwoWayCase block{"resting",
                         "",
                         R"(
    param push = 0.3; state x = 0; state v = 0
    x' = way * v
    v' = way * (push - sign(v))
    at way * 0.5 { v = 0 }
    let a = way * v'
    output first = a at 0
    output most = peak(a)
    output least = -peak(-a)
    output drops[1] = clock when a < push - 0.2
    output leaps[1] = clock when a > push - 0.2
    output moves[1] = clock when way * x' > 0)",
                         "",
                         {{{}, expecting(0)}, {{{"push", 3}}, expecting(2)}}};
  interpret_both_ways(block, {"dopri5", "rodas4"});
}

// It is a whole unit in the last place before the temperature shows that it is on its way across.
TEST_CASE("a thermostat that starts at its set point is still") {
  check_both_ways({"thermostat",
                   "",
                   R"(
    state heat = 20
    heat' = way * ((if heat < 20 then 3 else 0) - 0.1 * heat)
    output fastest = peak(abs(heat'))
    output warms[1] = clock when way * heat' > -1)",
                   "",
                   {{{}, {{"fastest", 0}, {"warms.count", 0}}}}});
}

}  // namespace kernelc::testing
