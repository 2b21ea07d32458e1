#include <doctest/doctest.h>

#include <algorithm>

#include "bench/ensemble_accuracy.hpp"
#include "tests/solver/solving.hpp"

namespace kernelc::testing {
namespace {

Model example(const std::string& name) {
  return Model::load(KERNELC_SOURCE_DIR "/examples/" + name + ".dsl", {});
}

double quantile(const Array& counts, double share) {
  std::vector<std::int64_t> sorted(counts.elements<std::int64_t>().begin(),
                                   counts.elements<std::int64_t>().end());
  std::ranges::sort(sorted);
  return static_cast<double>(
      sorted[static_cast<std::size_t>(share * static_cast<double>(sorted.size() - 1))]);
}

}  // namespace

// The counts are those published with the RKF7(8) benchmark of eagle/hawk, for other orbits from the same
// distribution.
TEST_CASE("the Kepler ensemble takes the published steps, and every orbit is within its bound") {
  constexpr std::int64_t orbits = 100'000;
  const RunResult run = example("kepler").run(Request().count(orbits));
  CHECK(run.status_counts[0] == orbits);
  CHECK(std::ranges::count(run["t"].elements<double>(), 64.0) == orbits);
  for (const auto& [share, steps] : {std::pair(0.0, 322), {0.5, 371}, {0.9, 571}, {1.0, 693}})
    CHECK(std::abs(quantile(run["accepted"], share) - steps) <= 3);
  for (const auto& [share, steps] : {std::pair(0.0, 1), {0.5, 59}, {1.0, 264}})
    CHECK(std::abs(quantile(run["rejected"], share) - steps) <= 6);
  const kepler::Accuracy accuracy =
      kepler::check_accuracy({run["e"].elements<double>(), run["angle"].elements<double>(),
                              run["r"].elements<double>(), run["accepted"].elements<std::int64_t>()});
  CHECK(accuracy.largest_error < 3e-7);
  CHECK(run.lane_use > 0.99);
}

TEST_CASE("the oscillator example follows its cosine") {
  const RunResult run = example("oscillator").run(Request().count(100));
  for (std::size_t i = 0; i < 100; ++i) {
    CHECK(at(run, "t", i) == at(run, "duration", i));
    // RK4's phase error is omega * t * (omega * dt)^4 / 120.
    CHECK(std::abs(at(run, "x", i) - std::cos(at(run, "omega", i) * at(run, "t", i))) < 3e-12);
  }
}

TEST_CASE("the Lorenz example agrees with SciPy's DOP853 at 1e-12") {
  CHECK(relative_error(at(example("lorenz").run(Request().shared("t1", 5)), "x"), -6.974570472679453) < 1e-6);
}

}  // namespace kernelc::testing
