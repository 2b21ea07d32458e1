#include <doctest/doctest.h>

#include "support/error.hpp"
#include "tests/solver/solving.hpp"

namespace kernelc::testing {

TEST_CASE("a sample that runs out of steps looks stiff only if stability held its steps down") {
  for (const std::string method : {"bs3", "dopri5", "tsit5", "dop853"}) {
    INFO(method);
    const Model model = model_of("param mu; state x = 2; state v; x' = v; v' = mu * (1 - x^2) * v - x",
                                 "t1 = 1e5; max_steps = 5000; method = " + method);
    const auto stiff_samples = [&](const std::vector<double>& mu) {
      Request request;
      request.each("mu", mu).counts_stiff_samples = true;
      const RunResult run = model.run(request);
      CHECK(run.status_counts[static_cast<std::size_t>(Status::max_steps)] == run.samples);
      return run.stiff_samples;
    };
    CHECK(stiff_samples({300, 1000, 1e4, 1e6}) == 4);
    CHECK(stiff_samples({0, 0.1, 0.5, 1, 2}) == 0);
    CHECK(stiff_samples({1, 1000, 0}) == 1);
  }
}

TEST_CASE("whether a sample looks stiff is no result, and is not counted for one that ends well") {
  const Model model = model_of("state y = 1; y' = -1e4 * (y - cos(t))", "t1 = 1; method = dopri5");
  const RunResult run = model.run({.counts_stiff_samples = true});
  CHECK(status_of(run) == "ok");
  CHECK(run.stiff_samples == 0);
  CHECK_THROWS_AS((void)run["solve.looks_stiff"], Error);
  CHECK_THROWS_WITH_AS(
      (void)model.run({.keep = {{"solve.looks_stiff"}}}),
      "`m` has no result `solve.looks_stiff` to keep; it has y, t, accepted, rejected, status", Error);
}

}  // namespace kernelc::testing
