// The examples with events, against the values in their first lines.

#include <doctest/doctest.h>

#include <cmath>

#include "tests/support/models.hpp"
#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {
namespace {

Model example(const std::string& name) {
  return Model::load(KERNELC_SOURCE_DIR "/examples/" + name + ".dsl", {});
}

void check_all_end_as(Status status, const RunResult& run) {
  CHECK(run.status_counts.at(static_cast<std::size_t>(status)) == run.samples);
}

}  // namespace

// Where a tolerance is given, it is one unit of the last digit stated.

TEST_CASE("reentry") {
  const Model model = example("reentry");
  const RunResult run =
      model.run(Request().shared("ballistic", 0.022).shared("position_error", 0).shared("velocity_error", 0));
  check_results(run, {{"t", 64957.595, 1e-3}, {"r", {-2407.224, 3854.655, 4616.618}, 1e-3}});
  check_all_end_as(Status::stopped, model.run({.samples = 200}));
}

TEST_CASE("dosing") {
  const Model model = example("dosing");
  const RunResult run = model.run(Request().shared("weight", 70).shared("eta", 0).shared("lag", 0.5));
  check_results(run, {{"trough", {0.78357799, 0.97870897}},
                      {"auc", 207.2632098},
                      {"cmax", 3.52866211},
                      {"tmax", 100.1, 1e-12}});
  CHECK(at(run, "profile", 72) == at(run, "trough", 0));
  check_all_end_as(Status::ok, model.run({.samples = 1000}));
}

TEST_CASE("binding") {
  const Model model = example("binding");
  const RunResult run = model.run(Request().shared("kon", 100));
  check_results(run, {{"recovery", 82.7968436}, {"target_by_kint", 5.0117e-6, 1e-10}});
  CHECK(std::abs(at(run, "level", 2) - 162.089082) < 1e-6 * 162);
  check_all_end_as(Status::ok, model.run({.samples = 500}));
}

TEST_CASE("izhikevich") {
  const Model model = example("izhikevich");
  const RunResult run = model.run(Request().shared("current", 10));
  check_results(run, {{"spikes", 6}, {"last_spike", 205.4943, 1e-4}, {"u", -7.5442, 1e-4}});
  check_all_end_as(Status::ok, model.run({.samples = 200}));
}

TEST_CASE("lotka_volterra") {
  const Model model = example("lotka_volterra");
  const RunResult run =
      model.run(Request().shared("birth", 1.5).shared("predation", 1).shared("death", 3).shared("growth", 1));
  check_results(run, {{"prey", 1.02634, 1e-5}, {"predators", 0.90969, 1e-5}});
  CHECK(std::abs(at(run, "course", 100) - 6.22958) < 1e-5);
  check_all_end_as(Status::ok, model.run({.samples = 200}));
}

TEST_CASE("duffing") {
  const Model model = example("duffing");
  check_results(model.run({}), {{"x", 0.568389, 1e-6}, {"v", 0.412727, 1e-6}, {"lyapunov", -0.149096, 1e-6}});
  std::vector<double> forces;
  std::vector<double> omegas;
  for (int row = 0; row < 6; ++row) {
    for (int column = 0; column < 5; ++column) {
      forces.push_back(0.2 + 0.09 * row);
      omegas.push_back(0.8 + 0.2 * column);
    }
  }
  check_all_end_as(Status::ok, model.run(Request().each("force", forces).each("omega", omegas)));
}

}  // namespace kernelc::testing
