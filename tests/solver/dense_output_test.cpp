// The interpolants of every method, and what is read from them. Each answer is a closed form.

#include <doctest/doctest.h>

#include <cmath>
#include <map>

#include "compiler/compilation.hpp"
#include "tests/solver/solving.hpp"
#include "tests/support/dense_output_cases.hpp"

namespace kernelc::testing {
namespace {

// Classical methods, none with the dense weights of its order.
constexpr const char* users_tableaux = R"(
  tableau midpoint { order = 2; a = [[1/2]]; b = [0, 1] }
  tableau three_eighths { order = 4; a = [[1/3], [-1/3, 1], [1, -1, 1]]; b = [1, 3, 3, 1] / 8 }
  tableau crudely_dense {
    order = 4; a = [[1/2], [0, 1/2], [0, 0, 1]]; b = [1, 2, 2, 1] / 6
    dense_order = 1; b_dense = [[1/6], [1/3], [1/3], [1/6]]
  }
  tableau open_third { order = 3; a = [[1/3], [0, 2/3]]; b = [1/4, 0, 3/4] }
  tableau sixth {
    order = 6
    a = [[1/3], [0, 2/3], [1/12, 1/3, -1/12], [-1/16, 9/8, -3/16, -3/8], [0, 9/8, -3/8, -3/4, 1/2],
         [9/44, -9/11, 63/44, 18/11, 0, -16/11]]
    b = [11/120, 0, 27/40, 27/40, -4/15, -4/15, 11/120]
  }
  tableau rodas3 {
    order = 3; embedded_order = 2; gamma = 1/2
    a = [[0], [2, 0], [2, 0, 1]]; coupling = [[4], [1, -1], [1, -1, -8/3]]
    b = [2, 0, 1, 1]; b_hat = [2, 0, 1, 0]
  })";

/// Without a compile.
RunResult interpreted(std::string_view body, std::string_view keys, const RunRequest& request = {}) {
  const std::string source =
      fmt::format("{}\nmodel m {{\n{}\nsolve {{ {} }}\n}}", users_tableaux, body, keys);
  return interpret(lower(source), request, CompileOptions{}.isa);
}

}  // namespace

TEST_CASE("inside one step, each interpolant has its order") {
  struct Case {
    int order;
    double step;  ///< so short that a Rosenbrock step is not retraced
  };
  const std::map<std::string, Case> cases = {
      {"euler", {1, 0.01}},    {"heun", {2, 0.01}},          {"bs3", {3, 0.01}},
      {"rk4", {3, 0.01}},      {"dopri5", {4, 0.01}},        {"tsit5", {4, 0.01}},
      {"rkf78", {7, 0.06}},    {"dop853", {7, 0.06}},        {"rodas4", {4, 0.01}},
      {"midpoint", {2, 0.01}}, {"three_eighths", {3, 0.01}}, {"crudely_dense", {3, 0.01}},
      {"sixth", {5, 0.02}},    {"rodas3", {3, 0.001}},       {"rodas5p", {5, 0.02}}};
  // Both are z = [cos(t^2), sin(t^2)], and the second takes Nystrom's form.
  for (const std::string equations :
       {"z' = 2 * t * sum(z^2) * [-z[1], z[0]]",
        "state v = 4 * [-sin(4), cos(4)]; z' = v; v' = 2 * [-z[1], z[0]] - 4 * t^2 * z"}) {
    for (const auto& [method, expected] : cases) {
      const RunResult run = interpreted("param h; state z = [cos(4), sin(4)]; " + equations + R"(
        output errors = norm(z - [cos(t^2), sin(t^2)]) at 2 + h * linspace(0.05, 0.95, 19)
        output error = max(errors))",
                                        "t0 = 2; t1 = 2 + h; dt = h; method = " + method,
                                        Request().each("h", {expected.step, expected.step / 2}));
      const double order = std::log2(at(run, "error", 0) / at(run, "error", 1)) - 1;
      const std::string& name = method;
      CHECK_MESSAGE(order > expected.order - 0.3, name, " measures ", order, " on ", equations);
    }
  }
}

TEST_CASE("a user's dense weights and stages are the ones used") {
  // At the middle, they give a quarter of the slope at each end.
  constexpr const char* tableaux = R"(
    tableau bent { order = 1; a = []; b = [1]; dense_order = 1; a_dense = [[1]]; b_dense = [[0, 1], [1, -1]] })";
  const Model model = model_of("state y; y' = t; output middle = y at 3",
                               "t0 = 2; t1 = 4; dt = 2; method = bent", {}, tableaux);
  CHECK(at(model.run({}), "middle") == 2 * (2 + 4) / 4.0);
}

TEST_CASE("saved values, roots, peaks and their derivatives hold at a tolerance of 1e-12") {
  check_both_ways(tight_tolerance_case("dop853"));
  check_both_ways(tight_tolerance_case("rkf78"));
}

TEST_CASE("they hold for a very stiff state") {
  check_both_ways(very_stiff_case(true));
  check_both_ways(very_stiff_case(false));
}

TEST_CASE("retracing a stiff step for saved values and peaks changes no bit of the run") {
  const std::string body = "state y = 0.5; y' = -1e9 * (y - sin(t)) + cos(t); at 4 { y += 1 }\n";
  for (const std::string method : {"rodas4", "rodas3"}) {
    for (const std::string step : {"atol = 1e-9; max_steps = 400", "dt = 2.5"}) {
      INFO(method, " with ", step);
      const std::string keys = fmt::format("t1 = 10; method = {}; {}", method, step);
      const RunResult plain = interpreted(body, keys);
      const RunResult run = interpreted(body +
                                            "output errors = y - sin(t) at linspace(0.01, 10, 200); output "
                                            "last = y at 10; output low = peak(-y)",
                                        keys);
      REQUIRE(status_of(run) == "ok");
      CHECK(difference(plain, run) == "");
      CHECK(at(run, "last") == at(run, "y"));
      CHECK(std::abs(at(run, "low") - 1) < 1e-5);
      for (std::size_t i = 0; i < 200; ++i) CHECK(std::abs(at(run, "errors", i)) < 1e-5);
    }
  }
}

TEST_CASE("saved values and peaks change no bit of an explicit run") {
  const std::string body =
      "state x = 1.5; state v; x' = v; v' = 3 * (1 - x^2) * v - x + 0.3 * sin(2 * t + 1)\n";
  for (const std::string method : {"tsit5", "rkf78"}) {
    const std::string keys = "t1 = 20; method = " + method;
    const std::string outputs =
        "output path = x^2 * v at linspace(0, 20, 50); output top = peak(x^2 * sin(2 * t + 1))";
    CHECK_MESSAGE(difference(model_of(body, keys).run({}), model_of(body + outputs, keys).run({})) == "",
                  method);
  }
}

TEST_CASE("values are saved in a step at whose end the equations have no value") {
  // Heun's third-order method is exact here and takes no slope at t = 1, but its interpolant does.
  const RunResult run =
      interpreted("state y; y' = 2 * t + 0 * log(1 - t); output path = y at [0.3, 0.6, 0.9]",
                  "t1 = 1; dt = 0.5; method = open_third");
  check_results(run, {{"status", 0}, {"path", {0.09, 0.36, 0.81}, 1e-14}});
}

TEST_CASE("times that each sample computes are saved at, without being stored") {
  const std::string source = R"(model m {
    param span = uniform(1, 2); let times = span * linspace(0, 1, 3000) - 0.5
    state y = 1; y' = -y; output path = y at times
    solve { t1 = span; rtol = 1e-8; atol = 1e-10 }
  })";
  for (const ir::Buffer& buffer : Compilation("m.dsl", source, {}).lower().function.buffers)
    CHECK((buffer.size < 3000 || !buffer.contents.empty()));
  const RunResult run = compile(source).run({.samples = 21, .keep = {{"span", "path", "path.times"}}});
  for (std::size_t sample = 0; sample < 21; ++sample) {
    for (std::size_t i = 0; i < 3000; i += 7) {
      const double time = at(run, "span", sample) * static_cast<double>(i) / 2999 - 0.5;
      const double found = at(run, "path", 3000 * sample + i);
      CHECK(std::abs(at(run, "path.times", 3000 * sample + i) - time) < 1e-14);
      CHECK((time < 0 ? std::isnan(found) : std::abs(found - std::exp(-time)) < 1e-7));
    }
  }
}

TEST_CASE("two maxima that hide in one step are both found") {
  // y = -(clock^2 - 1)^2 + tilt * (clock - clock^3 / 3), which one step of dopri5 follows exactly.
  const TwoWayCase subject = {
      .body = R"(
        param tilt; state y = -9 + tilt * 2 / 3
        y' = way * (1 - clock^2) * (4 * clock + tilt)
        output top = peak(y); output top_time = way * peak_time(y))",
      .keys = "dt = 10",
      .scenarios = {{{{"start", -2}, {"end", 2}, {"tilt", 0.3}}, {{"top", 0.2}, {"top_time", 1}}},
                    {{{"start", -2}, {"end", 2}, {"tilt", -0.3}}, {{"top", 0.2}, {"top_time", -1}}},
                    {{{"start", -2}, {"end", 0.1}, {"tilt", 0.3}}, {{"top", -0.2}, {"top_time", -1}}}},
  };
  interpret_both_ways(subject, {"dopri5", "dop853"});
}

// A step ends each time that y rises past `reset`, and never where it rises past 1.
TEST_CASE("a condition that turns false cuts no step, and is ready for a later action in that step") {
  const TwoWayCase subject = {
      .body = R"(
        param reset; state y; var fires: int = 0; var resets: int = 0
        y' = way
        when y < 1 { fires += 1 }
        when y > reset and resets == 0 { y = 0; resets = 1 })",
      .keys = "dt = 10",
      .scenarios = {{{{"end", 5}, {"reset", 9}}, {{"fires", 0}, {"y", 5}, {"accepted", 1}}},
                    {{{"end", 5}, {"reset", 2}}, {{"fires", 1}, {"y", 3}, {"accepted", 3}}},
                    {{{"end", 5}, {"reset", 0.5}}, {{"fires", 0}, {"y", 4.5}, {"accepted", 3}}}},
  };
  interpret_both_ways(subject, {"dopri5", "dop853"});
}

}  // namespace kernelc::testing
