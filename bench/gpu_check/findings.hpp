#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "bench/gpu_check/prepared_code.hpp"
#include "bench/timings.hpp"
#include "runtime/cuda/gpu.hpp"

namespace kernelc::gpu_check {

struct Check {
  std::string name;
  bool passed = false;
  std::string detail;  ///< what was measured, or what was wrong
};

/// One way of solving one batch of Kepler orbits.
struct KeplerTime {
  std::int64_t orbits = 0;
  std::string arm;
  std::string ran_as;  ///< `cuda persistent`: for `auto`, what it picked
  std::int64_t attempts = 0;
  double largest_error = 0;
  int rounds = 0;
  bench::Timings seconds;
};

/// All that goes into the results file.
struct Findings {
  /// Records what `check` returns as a pass, or the `Error` that it throws as a failure.
  bool attempt(const std::string& name, const std::function<std::string()>& check);
  void fail(const std::string& name, const std::string& reason);
  [[nodiscard]] std::int64_t failures() const;
  void write(const std::filesystem::path& file) const;

  cuda::GpuInfo gpu;
  PreparedCode code;
  bool is_stand_in = false;
  bool is_quick = false;
  bool is_complete = false;
  std::vector<Check> checks;
  std::vector<KeplerTime> times;
  std::string sanitizer = "not run";
};

}  // namespace kernelc::gpu_check
