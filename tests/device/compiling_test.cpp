#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "compiler/compilation.hpp"
#include "compiler/device/kernel_resources.hpp"
#include "compiler/toolchain/nvrtc.hpp"
#include "dsl/operation.hpp"
#include "support/error.hpp"
#include "tests/compiler/program_generator.hpp"
#include "tests/support/examples.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/scoped_variable.hpp"
#include "tests/support/scratch_folder.hpp"

namespace kernelc::testing {
namespace {

constexpr const char* kepler_file = KERNELC_SOURCE_DIR "/examples/kepler.dsl";

/// CTest shows this file as skipped when it sees the message.
bool has_nvrtc() {
  if (describe_nvrtc()) return true;
  MESSAGE("NVRTC is not installed");
  return false;
}

bool is_elf(std::string_view bytes) { return bytes.starts_with("\177ELF"); }

DeviceCode build(const std::string& source, const CompileOptions& options = {}) {
  const ScratchFolder folder;
  return Compilation(folder.write("model.dsl", source), options).build_device({.architecture = 90}).code;
}

}  // namespace

// The tests in tests/cuda compile each of them for sm_90.
TEST_CASE("some examples compile for sm_75 and sm_120 in turn; in a long check, all for both") {
  if (!has_nvrtc()) return;
  std::vector architectures = {75};
  // Blackwell came with 12.8.
  if (*describe_nvrtc() >= "12.8") architectures.push_back(120);
  const std::size_t count = is_long_check() ? architectures.size() : 1;
  std::size_t turn = 0;
  for (const Example& example : some_of(examples_in(KERNELC_SOURCE_DIR "/examples"))) {
    Compilation compilation(example.file, {.name = example.name});
    for (std::size_t i = 0; i < count; ++i) {
      const int architecture = architectures[turn++ % architectures.size()];
      INFO(example.name, " for sm_", architecture);
      const DeviceCode code = compilation.build_device({.architecture = architecture}).code;
      CHECK(is_elf(code.cubin));
    }
  }
  for (const int architecture : architectures) CHECK(is_elf(build_loop_condition({architecture})));
}

TEST_CASE(
    "no kernel of Kepler's uses local memory, nor of the Pleiades', whose values outnumber the registers") {
  if (!has_nvrtc()) return;
  const char* file = kepler_file;
  SUBCASE("Kepler") {}
  SUBCASE("Pleiades") { file = KERNELC_SOURCE_DIR "/examples/pleiades.dsl"; }
  const Nvrtc::Output output = Nvrtc({.architecture = 90}).compile(Compilation(file, {}).emit(Listing::cuda));
  const std::vector<device::KernelResources> kernels = device::kernel_resources(output.log);
  CHECK(std::ranges::count(kernels, "kernelc_samples", &device::KernelResources::name) == 1);
  for (const device::KernelResources& kernel : kernels) {
    INFO(kernel.name);
    CHECK(kernel.registers > 0);
    CHECK(kernel.stack_bytes == 0);
    CHECK(kernel.spill_store_bytes == 0);
    CHECK(kernel.spill_load_bytes == 0);
  }
  CHECK(output.ptx.find(".local") == std::string::npos);
}

TEST_CASE("loops over a large state stay loops, even where they are short enough to write out") {
  if (!has_nvrtc()) return;
  const auto code_bytes = [](int size) {
    return build(fmt::format("model m {{ state x[{}]; x' = -x / norm(x); solve {{ t1 = 1 }} }}", size))
        .cubin.size();
  };
  CHECK(code_bytes(100) < 1.2 * code_bytes(100'000));
}

TEST_CASE("PTX starts with each kernel's resources, and is for the GPU asked for") {
  if (!has_nvrtc()) return;
  const std::string ptx = Compilation(KERNELC_SOURCE_DIR "/examples/lorenz.dsl", {}).emit(Listing::ptx, 80);
  CHECK(ptx.starts_with("// kernelc_decide: "));
  CHECK(ptx.find(".target sm_80") != std::string::npos);
  CHECK(ptx.find('\0') == std::string::npos);
}

TEST_CASE("maths, draws, ints, tables and large arrays compile in both precisions") {
  if (!has_nvrtc()) return;
  std::string maths = "a ^ t + a % t + atan2(a, t) + hypot(a, t) + floor(a) + ceil(a) + round(a)";
  for (const std::string_view name :
       std::span(dsl::maths_names).first(static_cast<std::size_t>(dsl::Maths::atan2)))
    maths += fmt::format(" + {}(a)", name);
  const std::string source = generate_program(7).source + fmt::format(R"(
    const limits = [if i == 0 then inf else i for i in 0..40]
    const weights = [i / 3 for i in 0..40]
    model m {{
      param a = normal(0, 1); param k: int = 3; param on: bool = true
      state x[100] = a
      x' = -x * weights[k] / norm(x)
      output o = {} + f(a, t, k) + limits[k]
      output flags = [on and x[i] > 0 for i in 0..100]
      solve {{ t1 = 1; method = dopri5 }}
    }})",
                                                                      maths);
  const DeviceCode wide = build(source);
  const DeviceCode narrow = build(source, {.precision = Precision::f32});
  CHECK(wide.carried_bytes > 800);
  CHECK(narrow.carried_bytes < wide.carried_bytes);
  CHECK(narrow.scratch_bytes >= 400);
}

TEST_CASE("NVRTC is chosen by the driver and the GPU") {
  if (!has_nvrtc()) return;
  const Compilation compilation(kepler_file, {});
  CHECK(compilation.device_fingerprint({75, 0}) != compilation.device_fingerprint({90, 0}));
  CHECK(compilation.device_fingerprint({90, 0}) == compilation.device_fingerprint({90, 13000}));
  // There is no sm_91, but it would run a cubin for sm_90.
  CHECK(compilation.device_fingerprint({91, 0}) == compilation.device_fingerprint({90, 0}));
  // A GPU that no cubin suits gets PTX, if it is there to compile it.
  CHECK(compilation.device_fingerprint({990, 13990}).find("=compute_") != std::string::npos);
  CHECK_THROWS_WITH_AS((void)compilation.device_fingerprint({990, 0}),
                       doctest::Contains("compiles only for sm_"), Error);
  CHECK_THROWS_WITH_AS((void)compilation.device_fingerprint({90, 11080}),
                       doctest::Contains("this one is for 11.8"), Error);
  CHECK_THROWS_WITH_AS((void)compilation.device_fingerprint({35, 0}),
                       doctest::Contains("compiles only for sm_"), Error);
}

TEST_CASE("a device compile leaves the handlers of signals alone, and can be interrupted") {
  if (!has_nvrtc()) return;
  const auto handlers = [] {
    std::array<struct sigaction, 2> actions{};
    sigaction(SIGINT, nullptr, actions.data());
    sigaction(SIGTERM, nullptr, &actions[1]);
    return std::pair(actions[0].sa_handler, actions[1].sa_handler);
  };
  const auto before = handlers();
  const Interruption interruption = [&] {
    CHECK((handlers() == before));
    throw std::domain_error("enough");
  };
  CHECK_THROWS_AS((void)Compilation(kepler_file, {}).build_device({.architecture = 90}, interruption),
                  std::domain_error);
}

TEST_CASE("a device helper that fails, or stops short, is not taken for a refusal") {
  if (!has_nvrtc()) return;
  const ScratchFolder folder;
  const ScopedVariable beside("KERNELC_COMPILE_HELPER", (folder.path() / "kernelc-compile").c_str());
  for (const auto& [script, message] : {std::pair("exit 4", "kernelc-nvrtc failed with exit status 4"),
                                        {"printf '9\\ncubin'", "kernelc-nvrtc ended without a result"}}) {
    permissions(folder.write("kernelc-nvrtc", std::string("#!/bin/sh\n") + script),
                std::filesystem::perms::owner_all);
    CHECK_THROWS_WITH_AS((void)Nvrtc({.architecture = 90}).compile(""), doctest::Contains(message), Error);
  }
}

TEST_CASE("source that NVRTC refuses gives its log") {
  if (!has_nvrtc()) return;
  CHECK_THROWS_WITH_AS((void)Nvrtc({.architecture = 90}).compile("no_such_type x;"),
                       doctest::Contains("no_such_type"), Nvrtc::Refusal);
}

}  // namespace kernelc::testing
