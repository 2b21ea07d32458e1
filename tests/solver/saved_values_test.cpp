// `output ... at`, `peak` and `peak_time`. Each answer is a closed form.

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

using std::cos;
using std::exp;
using std::sin;

TEST_CASE("scalars and arrays are saved at one time or several, for later outputs to use") {
  const double nan = not_a_number;
  const TwoWayCase subject = {
      .body = R"(
        param times = [0.2, 0.4, 0.9]
        state z = [1, 0]; var level = 5; z' = way * [-z[1], z[0]]
        at way * 0.4 { level = 7 }
        output one = z[0] at way * 0.5
        output pair = z at way * 0.5
        output path = z at way * times
        output mixed = level * clock at way * times
        output rise = path[2, 1] - path[0, 1] + one)",
      .scenarios = {{{},
                     {{"one", cos(0.5)},
                      {"pair", {cos(0.5), sin(0.5)}},
                      {"path", {cos(0.2), sin(0.2), cos(0.4), sin(0.4), cos(0.9), sin(0.9)}},
                      {"mixed", {1, 2, 6.3}},
                      {"rise", sin(0.9) - sin(0.2) + cos(0.5)}}},
                    {{{"times", {-1, 0.5, 2}}}, {{"mixed", {nan, 3.5, nan}}}},
                    {{{"times", {0.1, nan, 0.5}}}, {{"mixed", {0.5, nan, 3.5}}}},
                    {{{"times", {0.2, 0.2, 0.3}}, {"start", 0.2}, {"end", 0.2}},
                     {{"mixed", {1, 1, nan}}, {"one", nan}}},
                    {{{"times", {0.6, 2, 0.1}}}, {{"mixed", {4.2, nan, 0.5}}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("the times lead the shape of a saved value, and an `array` of them decides its size") {
  const Model model = model_of(R"(
    array times[n]; param k = 1
    state y = [1, 2]; y' = -k * y
    output once = y[0] at 0.5
    output fixed = y at [0.1, 0.2, 0.3]
    output first = y[0] at times
    output both = y at times / 2)",
                               "t1 = 1; rtol = 1e-8; atol = 1e-10");
  for (const std::int64_t size : {0, 1, 300}) {
    std::vector<double> times(size);
    for (std::int64_t i = 0; i < size; ++i) times[i] = static_cast<double>(i + 1) / static_cast<double>(size);
    const RunResult run = model.run(Request().array("times", {size}, times).each("k", {0, 1, 2, 3, 4}));
    CHECK(run["once"].shape() == Shape{5});
    CHECK(run["fixed"].shape() == Shape{5, 3, 2});
    CHECK(run["first"].shape() == Shape{5, size});
    CHECK(run["both"].shape() == Shape{5, size, 2});
    for (int k = 0; k < 5; ++k) {
      Numbers first{};
      Numbers both{};
      for (const double time : times) {
        first.elements.push_back(exp(-k * time));
        both.elements.insert(both.elements.end(), {exp(-k * time / 2), 2 * exp(-k * time / 2)});
      }
      check_results(run, {{"first", first}, {"both", both}}, k);
    }
  }
}

TEST_CASE("saved values, peaks and the choice of results do not change the steps") {
  const std::string body = "state x = uniform(1, 2); state v; x' = v; v' = 3 * (1 - x^2) * v - x\n";
  for (const std::string method : {"dopri5", "dop853", "rodas4"}) {
    INFO(method);
    const std::string keys = "t1 = 20; method = " + method;
    const RunResult plain = model_of(body, keys).run({.samples = 20});
    const Model watched =
        model_of(body + "output path = x at linspace(0, 20, 333); output top = peak(v)", keys);
    for (const std::vector<std::string>& keep :
         {std::vector<std::string>{"accepted", "rejected", "path", "top"},
          {"accepted", "rejected"},
          {"top"}}) {
      const RunResult run = watched.run({.samples = 20, .keep = keep});
      CHECK(run.results.size() == keep.size() + 1);
      CHECK(run.steps == plain.steps);
      if (keep.size() == 1) continue;
      for (const char* count : {"accepted", "rejected"})
        CHECK(std::ranges::equal(run[count].bytes(), plain[count].bytes()));
    }
  }
}

TEST_CASE("values between steps have the order of the method, for a user's tableau too") {
  // Butcher, J. Austral. Math. Soc. 4 (1964) 179-194.
  constexpr const char* sixth_order = R"(
    tableau mine {
      order = 6
      a = [[1/3], [0, 2/3], [1/12, 1/3, -1/12], [-1/16, 9/8, -3/16, -3/8], [0, 9/8, -3/8, -3/4, 1/2],
           [9/44, -9/11, 63/44, 18/11, 0, -16/11]]
      b = [11/120, 0, 27/40, 27/40, -4/15, -4/15, 11/120]
    })";
  struct Case {
    std::string method;
    int order;
    int steps;  ///< enough for the leading term to rule, and few enough for it to stand clear of rounding
  };
  for (const Case& expected : {Case{"dop853", 8, 60}, Case{"mine", 6, 200}}) {
    const RunResult run = model_of(R"(
      state z = [1, 0]; z' = 2 * t * sum(z^2) * [-z[1], z[0]]
      output errors = norm(z - [cos(t^2), sin(t^2)]) at linspace(2.003, 2.997, 97)
      output error = max(errors))",
                                   "t1 = 3; dt = 1; method = " + expected.method, {}, sixth_order)
                              .run(Request().each("dt", {3.0 / expected.steps, 1.5 / expected.steps}));
    const double order = std::log2(at(run, "error", 0) / at(run, "error", 1));
    CHECK_MESSAGE(std::abs(order - expected.order) < 0.3, expected.method, " measures ", order);
  }
}

TEST_CASE("a peak is the highest of several maxima, or lies at an end") {
  // x = exp(growth * clock) * sin(clock) has its maxima where tan(clock) = -1 / growth.
  const auto maximum = [](double growth, int turn) {
    const double time = std::atan2(1, -growth) + 2 * std::numbers::pi * turn;
    return Scenario{{{"end", 16}, {"growth", growth}},
                    {{"top", exp(growth * time) * sin(time)}, {"top_time", time}}};
  };
  const TwoWayCase subject = {
      .body = R"(
        param growth = 0; state x; state y = 1
        x' = way * (growth * x + y); y' = way * (growth * y - x)
        output top = peak(x); output top_time = way * peak_time(x)
        output bottom = -peak(-x); output bottom_time = way * peak_time(-x))",
      .scenarios = {maximum(-0.1, 0),
                    maximum(0.1, 2),
                    maximum(1e-5, 2),
                    {{}, {{"top", sin(1)}, {"top_time", 1, 0}, {"bottom", 0, 0}, {"bottom_time", 0, 0}}},
                    {{{"end", 0}, {"x", 3}}, {{"top", 3, 0}, {"top_time", 0, 0}}}},
  };
  check_with_each_method(subject);
}

TEST_CASE("a peak may lie on either side of an action, on a switch, or at a stop") {
  const TwoWayCase subject = {
      .body = R"(
        param limit = 9; state dosed = 1; state saw; state tent
        dosed' = way * -dosed; saw' = way; tent' = way * (if clock < 0.6 then 2 else -1)
        at way * 0.5 { dosed += 2 }
        when saw > 0.75 { saw = 0 }
        when saw > limit { stop }
        output tops = [peak(dosed), peak(saw), peak(tent)]
        output times = way * [peak_time(dosed), peak_time(saw), peak_time(tent)])",
      .scenarios = {{{}, {{"tops", {2 + exp(-0.5), 0.75, 1.2}}, {"times", {0.5, 0.75, 0.6}}}},
                    {{{"end", 0.5}}, {{"tops", {2 + exp(-0.5), 0.5, 1}}, {"times", {0.5, 0.5, 0.5}}}},
                    {{{"limit", 0.3}}, {{"tops", {1, 0.3, 0.6}}, {"times", {0, 0.3, 0.3}}}, {"stopped"}}},
  };
  check_with_each_method(subject);
}

}  // namespace kernelc::testing
