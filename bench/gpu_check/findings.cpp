#include "bench/gpu_check/findings.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>

#include "compiler/compilation.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "support/error.hpp"

namespace kernelc::gpu_check {
namespace {

using Json = nlohmann::ordered_json;

/// The driver API gives only a CUDA version. The kernel module's release is what a bug report needs.
Json kernel_module_version() {
  std::ifstream file("/proc/driver/nvidia/version");
  std::string line;
  return std::getline(file, line) ? Json(line) : Json();
}

Json describe(const KeplerTime& time) {
  return {{"orbits", time.orbits},
          {"arm", time.arm},
          {"ran_as", time.ran_as},
          {"median_ms", 1e3 * time.seconds.median()},
          {"least_ms", 1e3 * time.seconds.least()},
          {"most_ms", 1e3 * time.seconds.most()},
          {"rounds", time.rounds},
          {"attempts", time.attempts},
          {"largest_error", time.largest_error}};
}

}  // namespace

bool Findings::attempt(const std::string& name, const std::function<std::string()>& check) {
  try {
    checks.push_back({name, true, check()});
  } catch (const Error& error) {
    fail(name, error.what());
  }
  return checks.back().passed;
}

void Findings::fail(const std::string& name, const std::string& reason) {
  checks.push_back({name, false, reason});
  fmt::print("FAILED {}: {}\n", name, reason);
}

std::int64_t Findings::failures() const { return std::ranges::count(checks, false, &Check::passed); }

void Findings::write(const std::filesystem::path& file) const {
  Json results = {
      {"passed", is_complete && failures() == 0},
      {"complete", is_complete},
      {"stand_in", is_stand_in},
      {"quick", is_quick},
      {"date", fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)))},
      {"build", {{"version", KERNELC_VERSION}, {"id", build_id()}}},
      {"gpu",
       {{"name", gpu.name},
        {"architecture", gpu.target.architecture},
        {"multiprocessors", gpu.multiprocessors},
        {"megahertz", gpu.hertz / 1e6},
        {"f32_per_f64", gpu.f32_per_f64},
        {"watchdog", gpu.has_watchdog}}},
      {"driver",
       {{"cuda", cuda_version_name(gpu.target.driver_version)},
        {"kernel_module", is_stand_in ? Json() : kernel_module_version()}}},
      {"nvrtc", {{"version", code.nvrtc}, {"architecture", code.architecture}}},
      {"cpu", {{"isa", info(code.isa).name}, {"threads", default_thread_count()}}},
      {"sanitizer", sanitizer},
      {"kepler_times", Json::array()},
      {"checks", Json::array()},
  };
  for (const KeplerTime& time : times) results["kepler_times"].push_back(describe(time));
  for (const Check& check : checks)
    results["checks"].push_back({{"name", check.name}, {"passed", check.passed}, {"detail", check.detail}});

  std::ofstream stream(file);
  if (!(stream << results.dump(2, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush))
    throw Error(fmt::format("cannot write {}", file.string()));
}

}  // namespace kernelc::gpu_check
