#include <algorithm>
#include <cmath>
#include <kernelc/commands.hpp>

#include "tests/api/fixtures.hpp"

namespace kernelc::testing {
namespace {

TEST_CASE("a request spreads its draws, and the one drawn input has all the variance") {
  std::vector<double> k = values_of(decay().run({.samples = 15, .sampling = Sampling::lhs}), "k");
  std::ranges::sort(k);
  for (int i = 0; i < 15; ++i) CHECK(std::floor((k[i] - 0.5) * 10) == i);
  const std::string report =
      commands::sensitivity({.model = decay(), .settings = {{"of", "x"}, {"n", "16"}, {"json", "true"}}});
  CHECK(report.find(R"("indices":{"x":{"k":{"first":1.0,)") != std::string::npos);
}

TEST_CASE("a study takes arrays and a table from memory, and keeps no reference to them") {
  std::optional<Outcome> outcome;
  std::vector<std::string> warnings;
  {
    const std::vector<double> times = {0.5, 1};
    const std::vector<int> starts = {2, 3};
    outcome = run_study({.model = decay(),
                         .settings = {{"sweep", Input("k", std::vector{1.0, 2.0})},
                                      {"times", Input("", times)},
                                      {"keep", "x,who"}},
                         .table = {{{Input("x", starts)},
                                    {TableColumn::Texts{"who", {"é", "bc"}}},
                                    {Input("other", starts)}}},
                         .notify = [&](Notice, std::string_view text) { warnings.emplace_back(text); }});
  }
  const Results results = outcome->results();
  const std::vector<double> x = values_of(results, "x");
  REQUIRE(x.size() == 8);
  for (int i = 0; i < 8; ++i) {
    const int k = 1 + i / 4;
    const int start = 2 + i / 2 % 2;
    CHECK(x[i] == doctest::Approx(start * std::exp(-k * (1 + i % 2) / 2.0)).epsilon(1e-8));
  }
  CHECK(values_of(results, "t") == std::vector{0.5, 1.0});
  const Output who = results["who"];
  CHECK((who.type == KERNELC_TEXT && who.shape == Shape{4, 2}));
  CHECK(std::u32string_view(static_cast<const char32_t*>(who.data), 4) == std::u32string_view(U"é\0bc", 4));
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0].find("`other`") != std::string::npos);
  CHECK(outcome->plot({{"graph", "x:k"}}).starts_with("<svg"));
}

TEST_CASE("a study fits each sample to its own rows") {
  const Model line = compile("kernel line { param x[n]; param y[n]; param a = 1.0; output f = a * x }");
  const std::vector<double> x = {1, 1, 2};
  const std::vector<double> y = {1, 5, 7};
  const Outcome outcome = run_study(
      {.model = line,
       .settings = {{"by", "well"}, {"fit", "a"}, {"match", "f=y"}},
       .table = {{{TableColumn::Texts{"well", {"A", "B", "A"}}}, {Input("x", x)}, {Input("y", y)}}}});
  const std::vector<double> slopes = values_of(outcome.results(), "a");
  REQUIRE(slopes.size() == 2);
  CHECK(slopes[0] == doctest::Approx(3).epsilon(1e-12));
  CHECK(slopes[1] == doctest::Approx(5).epsilon(1e-12));
}

TEST_CASE("results that are not held are run again, to the same reports") {
  Command command{.model = decay(), .settings = {{"n", "1000"}, {"seed", "5"}}, .holding = Holding::all};
  const Outcome held = run_study(command);
  command.holding = Holding::nothing;
  const Outcome passing = run_study(command);
  const auto stats_in = [](const std::string& json) { return json.substr(json.find("\"stats\"")); };
  CHECK(stats_in(passing.json_report()) == stats_in(held.json_report()));
  CHECK(passing.plot() == held.plot());
  CHECK_THROWS_WITH_AS(values_of(passing.results(), "x"), Contains("not held"), Error);

  const Results direct = decay().run({.samples = 1000, .seed = 5});
  CHECK(review(command, direct.report()).plot() == held.plot());
  CHECK(held.json_report().find(statistics(direct.all())) != std::string::npos);
}

TEST_CASE("a study can be stopped") {
  const auto stop = [](std::int64_t, std::int64_t) { throw std::range_error("enough"); };
  CHECK_THROWS_AS(std::ignore = run_study({.model = decay(), .progress = stop}), std::range_error);
}

TEST_CASE("wrong commands are refused") {
  const auto refuses = [](const Command& command, const char* reason) {
    CHECK_THROWS_WITH_AS(std::ignore = run_study(command), Contains(reason), UsageError);
  };
  refuses({.model = decay(), .settings = {{"swep", "k=1,2"}}}, "did you mean `sweep`");
  refuses({.model = decay(), .settings = {{"seed", Input("seed", 1)}}}, "takes text");
  refuses({.model = decay(), .settings = {{"precision", "f32"}}}, "when a model is loaded");
  refuses({.file = "decay.dsl", .model = decay()}, "not both");
  CHECK_THROWS_WITH_AS(commands::info({.settings = {{"n", "1"}}}), Contains("no option `n`"), UsageError);

  kernelc_outcome* outcome = nullptr;
  char* text = nullptr;
  CHECK_THROWS_WITH_AS(check(kernelc_run_study(nullptr, &outcome)), Contains("is null"), Error);
  CHECK_THROWS_WITH_AS(check(kernelc_outcome_explain(nullptr, 0, &text)), Contains("is null"), Error);
  CHECK_THROWS_WITH_AS(check(kernelc_statistics(nullptr, 0, &text)), Contains("status"), Error);
}

}  // namespace
}  // namespace kernelc::testing
