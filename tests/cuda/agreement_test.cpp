#include <cmath>

#include "tests/compiler/program_generator.hpp"
#include "tests/cuda/stand_in.hpp"
#include "tests/support/diverging_models.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

/// The devices round differently, so an adaptive solver may take other steps on each. Statuses must be equal,
/// and the reals of each sample that did not fail within `tolerance`.
void check_agreement(const RunResult& gpu, const RunResult& cpu, double tolerance) {
  REQUIRE(gpu.device == Device::cuda);
  REQUIRE(gpu.samples == cpu.samples);
  for (const auto& [name, values] : cpu.results) {
    if (name == "accepted" || name == "rejected") continue;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (name != "status" && status_of(cpu, i / (values.size() / cpu.samples)) != "ok") continue;
      const double expected = at(cpu, name, i);
      const double found = at(gpu, name, i);
      const bool is_close =
          found == expected || std::abs(found - expected) <= tolerance * (1 + std::abs(expected));
      const std::string& result = name;
      REQUIRE_MESSAGE((is_close || (std::isnan(found) && std::isnan(expected))), result, " ", i, ": ", found,
                      " for ", expected);
    }
  }
}

/// Holds the persistent mode against the CPU, and the other modes against it, to the bit.
void check_all_modes(const Model& model, RunRequest request, double tolerance) {
  request.device = Device::cpu;
  const RunResult cpu = model.run(request);
  request.device = Device::cuda;
  request.mode = Mode::persistent;
  const RunResult persistent = model.run(request);
  check_agreement(persistent, cpu, tolerance);
  for (const Mode mode : {Mode::graph, Mode::compacted, Mode::reordered}) {
    INFO(name_of(mode));
    request.mode = mode;
    const RunResult run = model.run(request);
    CHECK(run.steps == persistent.steps);
    CHECK(run.status_counts == persistent.status_counts);
    if (run.samples > 0) CHECK(difference(run, persistent) == "");
  }
}

}  // namespace

TEST_CASE_FIXTURE(StandIn, "every example agrees with the CPU in every mode") {
  for (const std::filesystem::path& file :
       std::filesystem::directory_iterator(KERNELC_SOURCE_DIR "/examples")) {
    if (file.extension() != ".dsl") continue;
    const Model model = Model::compile(file, {}, std::nullopt);
    for (const std::int64_t samples : {0, 1, 45}) {
      INFO(file.filename().string(), " with ", samples, " samples");
      // Above the error of any example: Kepler's is the largest, at 2.3e-7.
      check_all_modes(model, {.samples = samples, .seed = 7, .first = 1000}, 1e-6);
    }
  }
}

TEST_CASE_FIXTURE(StandIn, "samples that diverge and fail agree, with more of them than threads") {
  for (const char* source : diverging_models) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
      INFO(source);
      const Model model = compile(source, {.precision = precision});
      // Near a blow-up, the errors of steps at rtol = 1e-6 grow a thousandfold.
      check_all_modes(model, {.samples = 333}, 1e-3);
    }
  }
}

TEST_CASE_FIXTURE(StandIn, "random functions give exactly the CPU's values") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Model model = compile(generate_program(seed).source + R"(
      model m {
        param a = uniform(-4, 4); param b = uniform(-4, 4); param k: int = int(uniform(-3, 10))
        state y; y' = 0; output o = f(a, b, k); solve { t1 = 0; dt = 1 }
      })");
    INFO("seed ", seed);
    check_all_modes(model, {.samples = 37}, 0);
  }
}

}  // namespace kernelc::testing
