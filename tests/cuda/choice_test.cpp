#include "support/error.hpp"
#include "tests/cuda/stand_in.hpp"
#include "tests/support/models.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

// The dearer arm of an `if` counts, so the cost model takes it for seconds of work, though no sample enters
// it.
constexpr const char* seemingly_heavy = R"(
  fn heavy(x) { var s = x; for i in 0..1000000 { s = sin(s) }; return s }
  model m { state y = 1; y' = if y > 2 then heavy(y) else -y; solve { method = euler; dt = 0.25; t1 = 1 } })";

void check_passed_over(const char* reason) {
  const Model model = compile(seemingly_heavy);
  CHECK_THROWS_WITH_AS((void)model.run({.device = Device::cuda}), doctest::Contains(reason), Error);
  const RunResult run = model.run({.samples = 1000, .threads = 1});
  CHECK(run.device == Device::cpu);
  CHECK(at(run, "y", 999) == 0.31640625);
}

}  // namespace

TEST_CASE("with no driver, asking for the GPU is an error, and auto takes the CPU") {
  const ScopedVariable driver("KERNELC_CUDA_DRIVER", "/no/such/driver.so");
  check_passed_over("no GPU");
}

TEST_CASE_FIXTURE(StandIn, "so it is when anything else is missing") {
  SUBCASE("a GPU") {
    set("KERNELC_STAND_IN_DEVICES", "0");
    check_passed_over("no GPU");
  }
  SUBCASE("a recent driver") {
    set("KERNELC_STAND_IN_DRIVER_VERSION", "11080");
    check_passed_over("too old");
  }
  SUBCASE("NVRTC") {
    set("KERNELC_NVRTC", "/no/such/nvrtc.so");
    check_passed_over("NVRTC");
  }
  SUBCASE("an NVRTC for this GPU") {
    set("KERNELC_STAND_IN_ARCH", "20");
    check_passed_over("NVRTC");
  }
}

TEST_CASE_FIXTURE(StandIn, "auto keeps a small batch on the CPU, and sends a large one to the GPU") {
  set("KERNELC_STAND_IN_MULTIPROCESSORS", "16");
  const Model model = compile(seemingly_heavy);
  CHECK(model.run({.samples = 1, .threads = 1}).device == Device::cpu);
  const RunResult large = model.run({.samples = 2000, .threads = 1});
  CHECK(large.device == Device::cuda);
  CHECK(at(large, "y", 1999) == 0.31640625);
  CHECK(model.run({.samples = 1, .threads = 1}).device == Device::cpu);
}

TEST_CASE_FIXTURE(StandIn, "the progress of a run on the GPU may run the model, but not there") {
  const Model model = compile(seemingly_heavy);
  std::optional<Device> inner;
  const RunRequest outer{.samples = 2000,
                         .progress = [&](auto...) { (void)model.run({.device = inner}); },
                         .device = Device::cuda};
  CHECK(at(model.run(outer), "y") == 0.31640625);
  inner = Device::cuda;
  CHECK_THROWS_WITH_AS((void)model.run(outer), doctest::Contains("progress of its own run"), Error);
}

TEST_CASE_FIXTURE(StandIn, "device code is cached for each architecture") {
  const ScratchFolder folder;
  const std::filesystem::path file = folder.write("m.dsl", seemingly_heavy);
  const auto cache_use = [&] {
    return Model::load(file, {.cache_folder = folder.path() / "cache"})
        .run({.device = Device::cuda})
        .gpu->cache_use;
  };
  CHECK(cache_use() == CacheUse::miss);
  CHECK(cache_use() == CacheUse::hit);
  set("KERNELC_STAND_IN_ARCH", "80");
  CHECK(cache_use() == CacheUse::miss);
}

}  // namespace kernelc::testing
