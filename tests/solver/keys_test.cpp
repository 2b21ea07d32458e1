#include <doctest/doctest.h>

#include <limits>

#include "tests/solver/solving.hpp"

namespace kernelc::testing {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr const char* decay = "state y = 1; y' = -y";

}  // namespace

TEST_CASE("inputs replace keys, whether or not the file sets them") {
  const Model model = model_of(decay, "t1 = 1");
  const RunResult budgets = model.run(Request()
                                          .each("max_steps", {0, 3, 1000})
                                          .shared("dt_max", 0.125)
                                          .shared("dt0", -0.125)
                                          .shared("rtol", 1e-3));
  CHECK(status_of(budgets, 0) == "max_steps");
  CHECK(status_of(budgets, 1) == "max_steps");
  CHECK(at(budgets, "t", 1) == 0.375);
  CHECK(relative_error(at(budgets, "y", 1), std::exp(-0.375)) < 1e-7);
  CHECK(at(budgets, "accepted", 2) == 8);
  CHECK(status_of(model.run(Request().shared("max_steps", 4).shared("dt", 0.25))) == "ok");

  const RunResult fixed = model.run(Request().shared("dt", 0.5).shared("solve.t1", -2));
  CHECK(difference(fixed, model_of(decay, "t1 = -2; dt = 0.5").run({})) == "");
  CHECK(at(fixed, "accepted") == 4);
}

TEST_CASE("a model's own name wins over a key's short name") {
  const Model model = model_of("param t1 = 1; state y; y' = 1", "t1 = 2 * t1");
  CHECK(at(model.run(Request().shared("t1", 3)), "t") == 6);
  CHECK(at(model.run(Request().shared("solve.t1", 3)), "t") == 3);
}

TEST_CASE("a key that makes no sense fails its sample") {
  const Model model = model_of(decay, "t1 = 1");
  for (const auto& [key, bad] : {std::pair("rtol", -1e-6),
                                 {"atol", -1e-6},
                                 {"rtol", not_a_number},
                                 {"dt", 0},
                                 {"dt", not_a_number},
                                 {"dt0", 0},
                                 {"dt_max", 0},
                                 {"max_steps", -1}}) {
    const RunResult run = model.run(Request().each(key, {bad, 100}));
    CHECK(status_of(run, 0) == "invalid");
    CHECK(status_of(run, 1) == "ok");
  }
  CHECK(status_of(model.run(Request().shared("t1", not_a_number))) == "non_finite");
}

TEST_CASE("atol may differ by element") {
  const Model model =
      model_of("state slow = 1; state fast[2] = [0, 1]; slow' = 0; fast' = 30 * [fast[1], -fast[0]]",
               "t1 = 1; rtol = 0; atol = [1, 1, 1]");
  const RunResult run = model.run(Request().array("atol", {2, 3}, {1e-10, 1e-3, 1e-3, 1e-3, 1e-10, 1e-10}));
  CHECK(at(run, "accepted", 1) > 10 * at(run, "accepted", 0));
  CHECK(std::abs(at(run, "fast", 2) - std::sin(30)) < 1e-7);
}

TEST_CASE("a norm and a controller get what the manual says") {
  // y' = 1 makes the norm's arguments a clock: the error is the step itself.
  const RunResult run =
      model_of("state y; y' = 1",
               "method = bs3; t1 = 100; dt0 = 4; max_steps = 4; norm = span; controller = script", {}, R"(
    fn span(err, y0, y1, atol, rtol) = round(8 * (y1[0] - y0[0])) / 8
    fn script(err, prev_err, accepted, order) =
      if not accepted and err == 4 and prev_err == 1 and order == 2 then 1/8
      else if accepted and err == 0.5 and prev_err == 1 then 1/2
      else if accepted and err == 0.25 and prev_err == 0.5 then 3
      else 1e-3)")
          .run({});
  CHECK(at(run, "t") == 0.5 + 0.25 + 0.75);
  CHECK(at(run, "rejected") == 1);
}

TEST_CASE("a norm that is not finite shrinks the step fivefold") {
  const RunResult run = model_of("state y; y' = 1",
                                 "t1 = 100; dt0 = 50; max_steps = 3; norm = picky; controller = wild", {}, R"(
    fn picky(err, y0, y1, atol, rtol) = if y1[0] > 20 then nan else if y1[0] > 5 then -inf else 0
    fn wild(err, prev_err, accepted, order) = 0.99)")
                            .run({});
  CHECK(at(run, "t") == 2);
}

TEST_CASE("a controller's powers, and products of them, are right to 1e-6 for any error") {
  using Factor = std::pair<std::string_view, double (*)(double)>;
  const std::vector<Factor> factors = {
      {"err^-0.37", [](double e) { return std::pow(e, -0.37); }},
      {"err^-0.9 * (3 * err)^0.53", [](double e) { return std::pow(e, -0.9) * std::pow(3 * e, 0.53); }},
      {"min(err, 0.5)^-0.37", [](double e) { return std::pow(std::min(e, 0.5), -0.37); }},
      {"max(err, 1e-200)^-0.37", [](double e) { return std::pow(std::max(e, 1e-200), -0.37); }},
      {"max(err, 1e-100)^-0.7 * max(err, 1e-4)^-0.8",
       [](double e) { return std::pow(std::max(e, 1e-100), -0.7) * std::pow(std::max(e, 1e-4), -0.8); }}};
  std::vector<double> errors = {1, 5e-324};
  for (int i = 1; i < 1500; ++i) errors.push_back(std::exp(-0.49 * i));
  for (const Isa isa : isas_here()) {
    for (const auto& [text, exact] : factors) {
      CAPTURE(text);
      const std::string functions = fmt::format(
          "fn given(err, y0, y1, atol, rtol) = rtol\nfn power(err, prev_err, accepted, order) = {}", text);
      const RunResult run =
          model_of("state y; y' = 0", "t1 = 1e308; dt0 = 1; max_steps = 2; norm = given; controller = power",
                   {.isa = isa}, functions)
              .run(Request().each("rtol", errors));
      for (std::size_t i = 0; i < errors.size(); ++i)
        REQUIRE(relative_error(at(run, "t", i) - 1, exact(errors[i])) < 1e-6);
    }
  }
}

TEST_CASE("a controller that gives 0/0 does not stall") {
  const RunResult run =
      model_of("state y; y' = 0", "t1 = 1; controller = naive", {},
               "fn naive(err, prev_err, accepted, order) = err^-0.2 * prev_err^0.1 * err / err")
          .run({});
  CHECK(status_of(run) == "ok");
  CHECK(run.steps < 20);
}

TEST_CASE("a bad index fails a sample where the solution meets it, not where a trial stage does") {
  const RunResult strays =
      model_of("const rate = [1, 1]; state y = 1; y' = -rate[int(abs(y))] * y", "t1 = 30; dt0 = 30").run({});
  CHECK(status_of(strays) == "ok");
  for (const char* keys : {"t1 = 5; dt_max = 0.25", "t1 = 5; method = rk4; dt = 0.25"}) {
    const RunResult leaves = model_of("const rate = [1, 1]; state y; y' = rate[int(y)]", keys).run({});
    CHECK(status_of(leaves) == "invalid");
    // `int` is a switch, so the solver lands on y = 2.
    CHECK(std::abs(at(leaves, "t") - 2) < 1e-14);
  }
}

TEST_CASE("a fixed step that overflows reports the last good state") {
  const RunResult run = model_of("state y = 1e100; y' = y^2", "method = euler; dt = 1; t1 = 5").run({});
  CHECK(status_of(run) == "non_finite");
  CHECK(at(run, "t") == 1);
  CHECK(at(run, "y") == 1e200);
}

}  // namespace kernelc::testing
