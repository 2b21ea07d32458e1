#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/prepared_run.hpp"
#include "tests/solver/solving.hpp"
#include "tests/support/mixed_stiffness.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

/// y = cos(t), whatever `k` is.
constexpr std::string_view relaxation = "param k = 1e6; state y = cos(t); y' = -k * (y - cos(t)) - sin(t)";

void check_relaxed(const RunResult& run, std::int64_t turned_stiff) {
  CHECK(status_of(run) == "ok");
  CHECK(at(run, "y") == doctest::Approx(std::cos(at(run, "t"))).epsilon(1e-5));
  CHECK(run.turned_stiff == turned_stiff);
}

}  // namespace

TEST_CASE("Robertson's problem needs no method, in any unit and on each instruction set") {
  // The published values, to seven digits.
  const std::map<std::string, double> expected = {{"a", 1.786592e-2}, {"b", 7.274751e-8}, {"c", 0.9821340}};
  const std::vector<double> units = {1, 1e-24, 1e12};
  for (const Isa isa : isas_here()) {
    const Model model = model_of(R"(
      param unit; state a = unit; state b; state c
      a' = -0.04 * a + 1e4 / unit * b * c
      b' = 0.04 * a - 1e4 / unit * b * c - 3e7 / unit * b^2
      c' = 3e7 / unit * b^2)",
                                 "t1 = 1e5", {.isa = isa});
    const RunResult run = model.run(Request().each("unit", units));
    CHECK(run.turned_stiff == 3);
    for (std::size_t row = 0; row < units.size(); ++row) {
      for (const auto& [name, value] : expected)
        CHECK(relative_error(at(run, name, row), value * units[row]) < 1e-5);
    }
  }
}

TEST_CASE("stiffness is found whatever the direction of the fast mode") {
  const Model model = model_of(R"(
    param slower = uniform(0.1, 0.5); state a; state b; state c
    a' = sin(t)^2 - 0.442 * a; b' = a * (9 - 5e4 * slower * b); c' = b - 5e4 * a * c)",
                               "t1 = 20; max_steps = 20000");
  constexpr std::int64_t samples = 400;
  CHECK(model.run({.samples = samples}).turned_stiff == samples);
}

TEST_CASE("mild and stiff samples share a run, and each has the bits of its own method") {
  using namespace mixed_stiffness;
  constexpr std::int64_t samples = 150;
  const Model model = model_with("auto");
  Request request;
  const RunResult run = model.run(give_rows(request, 0, samples));
  check_solution(run);

  const RunResult implicit = model_with("rodas4").run(request);
  Request short_of_steps;
  const RunResult mild =
      model_with("dopri5").run(give_rows(short_of_steps, 0, samples).shared("max_steps", 1000));
  CHECK(implicit.turned_stiff == 0);
  CHECK(mild.turned_stiff == 0);
  for (std::int64_t row = 0; row < samples; ++row) {
    CHECK(difference(run, row, is_stiff(row) ? implicit : mild, row, 1) == "");
    Request alone;
    CHECK(difference(run, row, model.run(give_rows(alone, row, 1)), 0, 1) == "");
  }
  for (const Mode mode : all_modes) {
    request.mode = mode;
    request.threads = 3;
    CHECK(difference(model.run(request), run) == "");
  }
}

TEST_CASE("a prepared run finds its stiff samples anew, reads changed tables, and survives being cancelled") {
  std::vector<double> k = {1, 1e6, 1e6};
  std::vector<double> knots = {0, 1};
  bool cancels = false;
  std::int64_t last_finished = 0;
  PreparedRun prepared =
      model_of(std::string(relaxation) + "\narray knots[n]; output fitted = interp(y, knots, knots^2)",
               "t1 = 1")
          .prepare({.inputs = {{"k", View(k.data(), Element::f64, {3})},
                               {"knots", View(knots.data(), Element::f64, {2})}},
                    .progress = [&](std::int64_t finished, std::int64_t samples) {
                      CHECK(samples == 3);
                      if (std::exchange(last_finished, finished) == samples && cancels)
                        throw Error("cancelled");
                    }});
  const auto check_run = [&] {
    const RunResult& run = prepared.run();
    CHECK(run.turned_stiff == std::ranges::count(k, 1e6));
    CHECK(last_finished == 3);
    for (const int row : {0, 1, 2}) CHECK(at(run, "fitted", row) == doctest::Approx(knots[1] * std::cos(1)));
  };
  // The first program ends all three, and the next call comes while the second is compiled.
  cancels = true;
  CHECK_THROWS_WITH((void)prepared.run(), "cancelled");
  cancels = false;
  check_run();
  std::swap(k[0], k[2]);
  knots[1] = 3;
  check_run();
  std::ranges::fill(k, 1);
  check_run();
}

TEST_CASE("the stiff program is compiled only for a stiff sample, and is then cached") {
  const ScratchFolder folder;
  const std::string source = fmt::format("model m {{ {}; solve {{ t1 = 1 }} }}", relaxation);
  for (const CacheUse expected : {CacheUse::miss, CacheUse::hit}) {
    const Model model = Model::compile(source, {.cache_folder = folder.path() / "cache"});
    CHECK(model.run(Request().each("k", {0, 1, 30, 300})).cache_use == CacheUse::none);
    const RunResult run = model.run({});
    check_relaxed(run, 1);
    CHECK(run.cache_use == expected);
    CHECK(model.run({}).cache_use == CacheUse::none);
  }
}

TEST_CASE("stiffness is found backwards, on a small budget, and where no explicit step is short enough") {
  const Model model = model_of(relaxation, "t1 = 2");
  check_relaxed(model.run(Request().shared("k", -1e6).shared("t1", -2)), 1);
  check_relaxed(model.run(Request().shared("max_steps", 40)), 1);
  check_relaxed(model.run(Request().shared("k", 1e12).shared("t0", 1e5).shared("t1", 1e5 + 2)), 1);
}

TEST_CASE("stiffness is found where it begins late") {
  const Model model =
      model_of("param k; state y = 1; y' = -(if t > 100 then k else 1) * (y - cos(t)) - sin(t)", "t1 = 110");
  for (const double k : {1.0, 1e5, 1e9, 1e16}) {
    INFO(k);
    const RunResult run = model.run(Request().shared("k", k));
    check_relaxed(run, k > 1 ? 1 : 0);
    CHECK(run.steps < 3000);
  }
}

TEST_CASE("a blow-up, a short decay, a fast oscillation and a chain that fills are not stiff") {
  const RunResult power = model_of("param c; param p; state y = 1; y' = c * y^p", "t1 = 10")
                              .run(Request().each("c", {1, 1, -30}).each("p", {2, 3, 1}));
  CHECK(status_of(power, 1) == "step_too_small");
  CHECK(status_of(power, 2) == "ok");
  CHECK(power.turned_stiff == 0);

  const RunResult spring = model_of("state x = 1; state v; x' = v; v' = -1e6 * x", "t1 = 1").run({});
  CHECK(at(spring, "x") == doctest::Approx(std::cos(1000)).epsilon(1e-2));
  CHECK(spring.turned_stiff == 0);

  const RunResult chain =
      model_of("state y[100]; y' = [(if i > 0 then y[max(i - 1, 0)] else 1) - y[i] for i in 0..100]",
               "t1 = 200")
          .run({});
  CHECK(at(chain, "y", 99) == doctest::Approx(1));
  CHECK(chain.turned_stiff == 0);
}

TEST_CASE("a fixed step is taken by dopri5") {
  Request request;
  request.shared("k", 2500).shared("dt", 1e-3);
  const RunResult named = model_of(relaxation, "t1 = 2; method = dopri5").run(request);
  for (const char* keys : {"t1 = 2", "t1 = 2; method = auto; dt = 1"}) {
    const RunResult run = model_of(relaxation, keys).run(request);
    CHECK(run.turned_stiff == 0);
    CHECK(difference(run, named) == "");
  }
}

TEST_CASE("a user's tableau may be called auto, and the default uses none of the user's") {
  const std::string items =
      "tableau auto { order = 1; a = []; b = [1] }\ntableau rodas4 { order = 1; a = []; b = [1] }";
  CHECK(at(model_of("state y = 1; y' = -y", "t1 = 1; dt = 0.5; method = auto", {}, items).run({}), "y") ==
        0.25);
  check_relaxed(model_of(relaxation, "t1 = 1", {}, items).run({}), 1);
}

TEST_CASE("a user's norm and controller serve both methods") {
  const std::string items = R"(
    fn strict(err, y0, y1, atol, rtol) = 100 * max_norm(err, y0, y1, atol, rtol)
    fn plain(err, prev_err, accepted, order) = clamp(0.8 * err^(-1 / (order + 1)), 0.2, 2))";
  const std::string keys = "t1 = 1; norm = strict; controller = plain";
  const RunResult run = model_of(relaxation, keys, {}, items).run({});
  check_relaxed(run, 1);
  CHECK(difference(run, model_of(relaxation, keys + "; method = rodas4", {}, items).run({})) == "");
}

TEST_CASE("past the limit on stiff states, a sample stays explicit") {
  const RunResult run =
      compile("model m { solve { t1 = 1 }; state y = zeros(20001); y' = -1e4 * (y - 2) }").run({});
  CHECK(at(run, "y", 2000) == doctest::Approx(2));
  CHECK(run.turned_stiff == 0);
  CHECK(run.steps > 3000);
}

TEST_CASE("so it does where the stiff program would be too large") {
  const RunResult run =
      model_of("state y = linspace(0, 2, 1200); y' = -1e4 * (y - 1) - (sum(y) - 1200)", "t1 = 1").run({});
  CHECK(status_of(run) == "ok");
  CHECK(at(run, "y", 0) == doctest::Approx(1));
  CHECK(run.turned_stiff == 0);
  CHECK(run.steps > 3000);
}

}  // namespace kernelc::testing
