#include <doctest/doctest.h>

#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/scratch_folder.hpp"
#include "tests/support/stiff_models.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* robertson = R"(
  state a = 1; state b; state c
  a' = -0.04 * a + 1e4 * b * c
  b' = 0.04 * a - 1e4 * b * c - 3e7 * b^2
  c' = 3e7 * b^2)";

constexpr const char* prothero_robinson =
    "param k = 1e4; state y; y' = -k * (y - sin(t)) + cos(t);"
    "output error = abs(y - sin(t))";

// Sandu and others' RODAS3, as KPP has it. Its second stage needs no new slope.
constexpr const char* rodas3 = R"(tableau rodas3 {
  order = 3; embedded_order = 2; gamma = 1/2
  a = [[0], [2, 0], [2, 0, 1]]
  coupling = [[4], [1, -1], [1, -1, -8/3]]
  b = [2, 0, 1, 1]; b_hat = [2, 0, 1, 0]
})";

/// The slope of log error against log step, between `dt` and half of it.
double measured_order(const Model& model, double dt, Request& request) {
  const RunResult run = model.run(request.each("dt", {dt, dt / 2}));
  return std::log2(at(run, "error", 0) / at(run, "error", 1));
}

double attempts(const RunResult& run) { return at(run, "accepted") + at(run, "rejected"); }

}  // namespace

// The values here and for Van der Pol are from SciPy 1.17's solve_ivp, with method = "Radau", the analytic
// Jacobian, rtol = 1e-12, and atol = 1e-24 and 1e-14.
TEST_CASE("Robertson's problem agrees with SciPy's Radau at t = 1e11") {
  for (const Isa isa : isas_here()) {
    const RunResult run =
        model_of(robertson, "method = rodas4; t1 = 1e11; rtol = 1e-8; atol = 1e-20", {.isa = isa}).run({});
    REQUIRE(status_of(run) == "ok");
    CHECK(relative_error(at(run, "a"), 2.083340149699645e-08) < 1e-6);
    CHECK(relative_error(at(run, "b"), 8.33336077032822e-14) < 1e-6);
    CHECK(relative_error(at(run, "c"), 0.9999999791665111) < 1e-6);
    // The matrix is badly scaled, but no pivot is small.
    CHECK(at(run, "rejected") < 10);
  }
}

TEST_CASE("Van der Pol's oscillator with mu = 1000 agrees with SciPy's Radau") {
  const RunResult run = model_of("state x = 2; state v; x' = v; v' = 1000 * (1 - x^2) * v - x",
                                 "method = rodas4; t1 = 3000; rtol = 1e-8")
                            .run({});
  REQUIRE(status_of(run) == "ok");
  CHECK(relative_error(at(run, "x"), -1.5106069367440011) < 1e-6);
  CHECK(relative_error(at(run, "v"), 0.0011783800007311427) < 1e-6);
  CHECK(at(run, "rejected") < 0.05 * at(run, "accepted"));
}

TEST_CASE("rodas4 and a user's Rosenbrock method have their orders, forwards and backwards") {
  // Both turn at a rate that depends on their own radius; the second's depends on t too.
  for (const char* problem :
       {"state z = [1, 0]; z' = sum(z^2) * [-z[1], z[0]]; output error = norm(z - [cos(t), sin(t)])",
        "state z = [1, 0]; z' = 2 * t * sum(z^2) * [-z[1], z[0]];"
        "output error = norm(z - [cos(t^2), sin(t^2)])"}) {
    for (const auto& [method, expected] : {std::pair("rodas4", 4), std::pair("rodas3", 3)}) {
      const Model model = model_of(problem, fmt::format("t1 = 1.5; dt = 1; method = {}", method), {}, rodas3);
      for (const double t1 : {1.5, -1.5}) {
        const double order = measured_order(model, 1.5 / 400, Request().shared("t1", t1));
        const double miss = std::abs(order - expected);
        CHECK_MESSAGE(miss < 0.1, order, " on ", std::string(problem));
      }
    }
  }
}

TEST_CASE("a Rosenbrock step has the terms in df/dt") {
  const Model model = model_of(prothero_robinson, "method = rodas4; t1 = 10");
  const RunResult run = model.run({});
  CHECK(at(run, "error") < 1e-6);
  // An explicit method needs 30,000.
  CHECK(attempts(run) < 500);
  CHECK(std::abs(measured_order(model, 0.02, Request().shared("k", 1)) - 4) < 0.1);
}

TEST_CASE("a stiff model runs backwards") {
  const RunResult run =
      model_of(prothero_robinson, "method = rodas4; t1 = -10").run(Request().shared("k", -1e4));
  CHECK(at(run, "t") == -10);
  CHECK(at(run, "error") < 1e-6);
  CHECK(attempts(run) < 500);
}

TEST_CASE("rodas4 stays inside the span, and leaves points where a derivative is infinite") {
  const RunResult run =
      model_of("state area; state level; area' = sqrt(t * (0.7 - t)); level' = 1 - sqrt(level)",
               "method = rodas4; t1 = 0.7; rtol = 1e-8; atol = 1e-10")
          .run({});
  REQUIRE(status_of(run) == "ok");
  CHECK(relative_error(at(run, "area"), std::numbers::pi * 0.7 * 0.7 / 8) < 1e-6);
  const double root = std::sqrt(at(run, "level"));
  CHECK(relative_error(-2 * (root + std::log1p(-root)), 0.7) < 1e-6);
}

TEST_CASE("Robertson's problem solves in f32") {
  const RunResult run =
      model_of(robertson, "method = rodas4; t1 = 40; rtol = 1e-4", {.precision = Precision::f32}).run({});
  REQUIRE(status_of(run) == "ok");
  CHECK(relative_error(at(run, "a"), 0.7158270687194066) < 1e-4);
  CHECK(relative_error(at(run, "b"), 9.185534764557783e-06) < 1e-4);
}

TEST_CASE("a user's copy of rodas4 gives the same bits") {
  std::string library = read_whole(KERNELC_SOURCE_DIR "/dsl/std/tableaux.dsl");
  library.replace(library.find("tableau rodas4"), 14, "tableau mine");
  CHECK(difference(model_of(robertson, "t1 = 1e5; method = rodas4").run({}),
                   model_of(robertson, "t1 = 1e5; method = mine", {}, library).run({})) == "");
}

TEST_CASE("a small pivot rejects the step") {
  // At a step of 1, both diagonal entries of I - J / 4 all but vanish, though the matrix is well conditioned.
  const Model model = model_of(
      "param k = 4 + 1e-12; state z = [1, 0]; z' = k * z + 4 * [-z[1], z[0]];"
      "output error = norm(z * exp(-k * t) - [cos(4 * t), sin(4 * t)])",
      "method = rodas4; t1 = 1; dt0 = 1; rtol = 1e-8");
  const RunResult adaptive = model.run({});
  CHECK(at(adaptive, "rejected") > 0);
  CHECK(at(adaptive, "error") < 1e-6);

  const RunResult fixed = model.run(Request().shared("dt", 1).each("k", {4 + 1e-12, 4, 4.01}));
  CHECK(status_of(fixed, 0) == "non_finite");
  CHECK(status_of(fixed, 1) == "non_finite");
  CHECK(status_of(fixed, 2) == "ok");
}

TEST_CASE("a pivot that is only rounding rejects the step") {
  // The total decays at a rate of 1, which a long step's matrix loses beside the exchange.
  const Model model = model_of("state x = 1; state y = 1; x' = 1e17 * (y - x) - x; y' = 1e17 * (x - y) - y",
                               "method = rodas4; t1 = 1; dt = 1");
  CHECK(status_of(model.run({})) == "non_finite");
}

TEST_CASE("the units of the states do not change the steps") {
  const RunResult run =
      model_of("param unit; state x = 2; state v; x' = v / unit; v' = 1000 * (1 - x^2) * v - x * unit",
               "method = rodas4; t1 = 1000; atol = [1e-9, 1e-9 * unit]")
          .run(Request().each("unit", {1, 0x1p100, 0x1p-100}));
  for (const std::size_t sample : {1, 2}) {
    CHECK(at(run, "x", sample) == at(run, "x", 0));
    CHECK(at(run, "rejected", sample) == at(run, "rejected", 0));
  }
}

TEST_CASE("the order of the pivots keeps a hub from filling the matrix") {
  const auto size_of_code = [](int hub) {
    return lower(fmt::format("model m {{ state y[16] = 1\n"
                             "y' = [if i == {0} then -sum(y^2) else y[{0}]^2 - y[i]^2 for i in 0..16]\n"
                             "solve {{ method = rodas4; t1 = 1 }} }}",
                             hub))
        .function.nodes.size();
  };
  // Taking the hub first would more than double it.
  CHECK(size_of_code(0) < size_of_code(15) * 11 / 10);
}

TEST_CASE("large stiff models solve, banded, dense or on a grid") {
  for (const std::string_view body : {banded_model, dense_model, grid_model}) {
    const RunResult run = model_of(body, stiff_keys).run(Request().count(11));
    for (std::size_t sample = 0; sample < 11; ++sample) {
      CHECK(status_of(run, sample) == "ok");
      CHECK(at(run, "error", sample) < 1e-6);
      // An explicit method needs 10,000 or more.
      CHECK(at(run, "accepted", sample) < 300);
    }
  }
}

}  // namespace kernelc::testing
