// Small problems on which other solvers have gone wrong. Each answer is a closed form.

#include <doctest/doctest.h>

#include <limits>

#include "tests/solver/solving.hpp"

namespace kernelc::testing {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
// A hundred steps, each within rtol = 1e-8.
constexpr double tolerance = 1e-6;

Model tight(std::string_view body, const std::string& keys, const CompileOptions& options = {}) {
  return model_of(body,
                  keys + (keys.find("atol") == std::string::npos ? "; atol = 1e-10" : "") + "; rtol = 1e-8",
                  options);
}

/// Every adaptive explicit method of the library, in turn.
template <class Check>
void with_each_method(Check check) {
  for (const std::string method : {"bs3", "dopri5", "tsit5", "dop853", "rkf78"}) {
    INFO(method);
    check("method = " + method);
  }
}

}  // namespace

TEST_CASE("a NaN start ends at once") {
  for (const char* keys : {"t1 = 1", "t1 = 1; method = rkf78", "t1 = 1; method = rk4; dt = 0.1"}) {
    const RunResult run = model_of("state y; y' = sqrt(y - 2)", keys).run(Request().each("y", {1, nan}));
    CHECK(status_of(run, 0) == "non_finite");
    CHECK(status_of(run, 1) == "non_finite");
    CHECK(run.steps == 0);
    CHECK(at(run, "t") == 0);
  }
}

TEST_CASE("a NaN in a trial stage only shrinks the step") {
  with_each_method([](const std::string& method) {
    const RunResult run =
        tight("state y = 1; y' = -y * sqrt(y)", method + "; t1 = 100; dt0 = 50; atol = 1e-12").run({});
    CHECK(status_of(run) == "ok");
    CHECK(at(run, "rejected") > 0);
    CHECK(relative_error(at(run, "y"), 1.0 / 2601) < tolerance);
  });
}

TEST_CASE("an overflow in one state is not lost in the norm's max") {
  for (const Isa isa : isas_here()) {
    for (const std::string states : {"state y = 10; state z = 1", "state z = 1; state y = 10"}) {
      const RunResult run = tight(states + "; y' = -y^3; z' = -z / 1e4",
                                  "t1 = 1e4; dt0 = 1e4; norm = max_norm; atol = 1e-12", {.isa = isa})
                                .run({});
      CHECK(status_of(run) == "ok");
      CHECK(relative_error(at(run, "y"), 7.071066044099e-3) < tolerance);
    }
  }
}

TEST_CASE("a zero error estimate lets the step grow") {
  with_each_method([](const std::string& method) {
    const RunResult run =
        tight("param slope; state y; y' = slope", method + "; t1 = 10").run(Request().each("slope", {0, 1}));
    CHECK(run.status_counts[0] == 2);
    CHECK(at(run, "y", 0) == 0);
    CHECK(relative_error(at(run, "y", 1), 10) < 1e-14);
    CHECK(run.steps <= 20);
  });
}

TEST_CASE("atol = 0 meets a state that is 0") {
  for (const std::string keys : {"norm = rms_norm", "norm = max_norm", "method = dop853"}) {
    const RunResult run =
        tight("state a = 1; state b = 0; a' = -a; b' = 0", keys + "; t1 = 1; atol = 0").run({});
    CHECK(status_of(run) == "ok");
    CHECK(relative_error(at(run, "a"), std::exp(-1)) < tolerance);
    CHECK(at(run, "b") == 0);
  }
  const RunResult leaving = tight("state y = 0; y' = cos(t)", "t1 = 1; atol = 0").run({});
  CHECK(relative_error(at(leaving, "y"), std::sin(1)) < tolerance);
}

TEST_CASE("nothing is evaluated outside the span") {
  with_each_method([](const std::string& method) {
    const RunResult end = tight("state y = 1; y' = sqrt(1e-4 - t)", method + "; t1 = 1e-4").run({});
    CHECK(status_of(end) == "ok");
    CHECK(std::abs(at(end, "y") - (1 + 2e-6 / 3)) < 1e-7);
    CHECK(relative_error(at(tight("state y = 1; y' = y / t", method + "; t0 = 1; t1 = 3").run({}), "y"), 3) <
          tolerance);
  });
  // 0.2 + (0.9 - 0.2) is not 0.9, and a fused 1 - 10 * 0.1 is below 0.
  CHECK(status_of(model_of("state y; y' = sqrt(0.9 - t) + sqrt(t - 0.2)",
                           "method = rk4; dt = 1; t0 = 0.2; t1 = 0.9")
                      .run({})) == "ok");
  CHECK(status_of(model_of("state y; y' = sqrt(1 - 10 * t)", "method = rk4; dt = 0.01; t1 = 0.1").run({})) ==
        "ok");
}

TEST_CASE("the end is met exactly") {
  const RunResult fixed = model_of("state y; y' = 1", "method = rk4; dt = 1; t1 = 1")
                              .run(Request()
                                       .each("t0", {0, 0.2, 0, 0})
                                       .each("t1", {1, 0.9, 0.9, 0.3})
                                       .each("dt", {0.3, 1, 0.3, 0.1}));
  const std::array ends = {1.0, 0.9, 0.9, 0.3};
  const std::array steps = {4, 1, 3, 3};
  for (std::size_t i = 0; i < ends.size(); ++i) {
    CHECK(at(fixed, "t", i) == ends.at(i));
    CHECK(at(fixed, "accepted", i) == steps.at(i));
  }
  const RunResult adaptive = tight("state y; y' = 1", "t0 = 0.2; t1 = 0.9; dt0 = 1").run({});
  CHECK(at(adaptive, "t") == 0.9);
  CHECK(adaptive.steps == 1);
}

TEST_CASE("a span may be empty or run backwards") {
  for (const char* keys : {"t1 = 0", "t1 = 0; method = rk4; dt = 0.3"}) {
    const RunResult run =
        model_of("state y = 1; y' = 2 * t", keys).run(Request().each("t0", {2, 1}).each("t1", {2, 0}));
    CHECK(run.status_counts[0] == 2);
    CHECK(at(run, "y", 0) == 1);
    CHECK(at(run, "t", 0) == 2);
    CHECK(at(run, "accepted", 0) + at(run, "rejected", 0) == 0);
    CHECK(std::abs(at(run, "y", 1)) < 1e-14);
    CHECK(at(run, "t", 1) == 0);
  }
}

TEST_CASE("a tiny span is not swallowed") {
  const Model model = tight("param span; state y = 1; y' = -y / span", "t1 = span");
  const RunResult run = model.run(Request().each("span", {1e-11, 1e-100, 1e100}));
  for (std::size_t i = 0; i < 3; ++i) CHECK(relative_error(at(run, "y", i), std::exp(-1)) < tolerance);
}

TEST_CASE("time never stands still while the state moves") {
  CHECK(relative_error(at(tight("state y = 1; y' = -y", "t0 = 1e9; t1 = 1e9 + 1").run({}), "y"),
                       std::exp(-1)) < tolerance);
  const RunResult single =
      tight("state y = 1; y' = -20 * y", "t0 = 2^20; t1 = 2^20 + 1", {.precision = Precision::f32}).run({});
  CHECK(status_of(single) == "step_too_small");
  CHECK(at(single, "y") == 1);
  CHECK(status_of(
            model_of("state y = 1; y' = -y", "method = euler; dt = 1e-9; t0 = 1e9; t1 = 1e9 + 1").run({})) ==
        "step_too_small");
}

TEST_CASE("one sample neither stalls nor spoils the batch") {
  const Model model = tight("param p; state y = 1; y' = p * y^2", "t1 = 1");
  const std::array kinds = {-1.0, 0.5, 2.0, nan};
  std::vector<RunResult> solo;
  solo.reserve(kinds.size());
  for (const double p : kinds) solo.push_back(model.run(Request().shared("p", p)));
  CHECK(relative_error(at(solo[0], "y"), 0.5) < tolerance);
  CHECK(relative_error(at(solo[1], "y"), 2) < tolerance);
  CHECK(status_of(solo[2]) == "step_too_small");
  CHECK(std::abs(at(solo[2], "t") - 0.5) < tolerance);
  CHECK(status_of(solo[3]) == "non_finite");

  const int lanes = solo[0].lanes;
  for (const int size : {2, lanes - 1, lanes, lanes + 1, 2 * lanes - 1, 2 * lanes + 1, 5 * lanes + 3}) {
    std::vector<double> p(size);
    for (int i = 0; i < size; ++i) p[i] = kinds.at(i % kinds.size());
    const RunResult batch = model.run(Request().each("p", p));
    for (int i = 0; i < size; ++i) CHECK(difference(batch, i, solo[i % kinds.size()], 0, 1) == "");
  }
}

}  // namespace kernelc::testing
