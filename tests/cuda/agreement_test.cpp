#include <algorithm>
#include <cmath>

#include "runtime/prepared_run.hpp"
#include "support/error.hpp"
#include "tests/compiler/program_generator.hpp"
#include "tests/cuda/stand_in.hpp"
#include "tests/support/diverging_kernels.hpp"
#include "tests/support/diverging_models.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

/// The devices round differently, so an adaptive solver may take other steps on each. Statuses must be equal,
/// and the reals of each sample that did not fail within `tolerance`.
void check_agreement(const RunResult& gpu, const RunResult& cpu, double tolerance) {
  REQUIRE(gpu.samples == cpu.samples);
  for (const auto& [name, values] : cpu.results) {
    if (name == "accepted" || name == "rejected") continue;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (name != "status" &&
          is_failure(Status{cpu["status"].elements<std::uint8_t>()[i / (values.size() / cpu.samples)]}))
        continue;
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
template <class Comparison>
void check_all_modes(const Model& model, RunRequest request, Comparison compare_with_cpu) {
  request.device = Device::cpu;
  const RunResult cpu = model.run(request);
  request.device = Device::cuda;
  request.mode = Mode::persistent;
  const RunResult persistent = model.run(request);
  REQUIRE(persistent.device == Device::cuda);
  compare_with_cpu(persistent, cpu);
  for (const Mode mode : {Mode::graph, Mode::compacted, Mode::reordered}) {
    INFO(name_of(mode));
    request.mode = mode;
    const RunResult run = model.run(request);
    CHECK(run.steps == persistent.steps);
    CHECK(run.status_counts == persistent.status_counts);
    CHECK(difference(run, persistent) == "");
  }
}

auto within(double tolerance) {
  return [=](const RunResult& gpu, const RunResult& cpu) { check_agreement(gpu, cpu, tolerance); };
}

}  // namespace

TEST_CASE_FIXTURE(AnyGpu, "limits of derivatives, and values of extreme size, hold as device code") {
  for (const std::string name : {"limits", "second_derivatives", "extreme_sizes"}) {
    const Model model = compile(read_whole(KERNELC_SOURCE_DIR "/tests/language/values/" + name + ".dsl"));
    const RunResult run = model.run({.samples = 37, .device = Device::cuda});
    for (const NamedArray& result : run.results) {
      if (result.values.type() != DType::boolean) continue;
      CHECK_MESSAGE(std::ranges::count(result.values.elements<std::uint8_t>(), 1) == 37, result.name);
    }
  }
}

TEST_CASE_FIXTURE(AnyGpu, "examples agree with the CPU in every mode") {
  for (const Example& example : some_of(examples_in(KERNELC_SOURCE_DIR "/examples"))) {
    const Model model = Model::load(example.file, {.name = example.name});
    for (const std::int64_t samples : {0, 1, 45}) {
      INFO(example.name, " with ", samples, " samples");
      ExampleRequest request(model.description(), samples);
      request.seed = 7;
      request.first = 1000;
      if (model.description().is_kernel) {
        check_all_modes(model, request, require_same_but_for_rounding);
      } else {
        // Above the error of any example: Kepler's is the largest, at 2.3e-7.
        check_all_modes(model, request, within(1e-6));
      }
    }
  }
}

TEST_CASE_FIXTURE(AnyGpu, "samples that diverge and fail agree, with more of them than threads") {
  for (const char* source : diverging_models) {
    for (const Precision precision : {Precision::f64, Precision::f32}) {
      INFO(source);
      const Model model = compile(source, {.precision = precision});
      // Near a blow-up, the errors of steps at rtol = 1e-6 grow a thousandfold.
      check_all_modes(model, {.samples = 333}, within(1e-3));
    }
  }
}

TEST_CASE_FIXTURE(AnyGpu, "kernels agree, and keep their bits in chunks and with nothing shared but arrays") {
  constexpr std::int64_t samples = 777;
  for (const char* source : diverging_kernels) {
    INFO(std::string(source));
    const Model model = compile(source);
    Request shared;
    with_weights(shared).shared("scale", 1.3).count(samples).device = Device::cuda;
    check_all_modes(model, shared, require_same_but_for_rounding);
    const RunResult whole = model.run(shared);

    Request each;
    with_weights(each).each("scale", std::vector(samples, 1.3)).device = Device::cuda;
    CHECK(difference(model.run(each), whole) == "");

    shared.device_memory = whole.gpu->bytes - 1;
    const RunResult chunked = model.run(shared);
    CHECK(chunked.gpu->chunks > 1);
    CHECK(difference(chunked, whole) == "");
  }
}

TEST_CASE_FIXTURE(AnyGpu, "on a GPU too, a prepared run sees new values and refuses bad knots") {
  const Model model = compile(R"(
    kernel k {
      array empty[m, 1000]
      param xs[2]
      param i: int
      param x
      output y = interp(x, xs, xs) * sum(xs) + (if i > 0 then empty[i, 999] else 0)
    })");
  Array knots(DType::f64, {2});
  std::ranges::copy(std::array{0, 4}, knots.elements<double>().begin());
  Request request;
  request.array("empty", {0, 1000}, {}).each("i", {0, 1}).shared("x", 3).inputs.push_back({"xs", knots});
  request.device = Device::cuda;
  PreparedRun prepared = model.prepare(request);
  CHECK(at(prepared.run(), "y") == 12);
  knots.elements<double>()[1] = -1;
  CHECK_THROWS_WITH_AS(prepared.run(), doctest::Contains("increase"), Error);
  knots.elements<double>()[1] = 2;
  const RunResult& run = prepared.run();
  CHECK(run.device == Device::cuda);
  CHECK(at(run, "y") == 4);
  CHECK(status_of(run, 1) == "invalid");
}

TEST_CASE_FIXTURE(AnyGpu, "random functions give exactly the CPU's values") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    const Model model = compile(generate_program(seed).source + R"(
      model m {
        param a = uniform(-4, 4); param b = uniform(-4, 4); param k: int = int(uniform(-3, 10))
        state y; y' = 0; output o = f(a, b, k); solve { t1 = 0; dt = 1 }
      })");
    INFO("seed ", seed);
    check_all_modes(model, {.samples = 37}, within(0));
  }
}

}  // namespace kernelc::testing
