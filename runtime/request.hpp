#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "module/mode.hpp"
#include "module/status.hpp"
#include "runtime/progress.hpp"
#include "runtime/view.hpp"

namespace kernelc {

/// One of the caller's arrays, under the name of an input or a result.
struct NamedView {
  std::string name;
  View values;
  std::string origin;  ///< for messages: `--set k`, `inputs.csv`; may be empty

  /// `message`, after the origin if there is one.
  [[nodiscard]] std::string complaint(const std::string& message) const {
    return origin.empty() ? message : origin + ": " + message;
  }
  [[nodiscard]] std::string mention() const { return '`' + name + (origin.empty() ? "`" : "` of " + origin); }
};

/// Of the declared shape, or a scalar that fills it: shared. With one more leading axis: one for each sample,
/// except for an `array`. Any element type is taken if its values fit the declared one.
///
/// A size that only params name is an input too, with each sample's length. Given that, those params may
/// have the rows of all samples end to end, and results of that size do.
using Input = NamedView;
/// Room for a result: dense, writable, of its type, and of its shape with the sample axis first.
using Output = NamedView;

enum class CacheUse { hit, miss, none };

constexpr std::string_view name_of(CacheUse use) {
  return std::to_array<std::string_view>({"hit", "miss", "none"}).at(static_cast<std::size_t>(use));
}

inline constexpr int most_threads = 4096;

struct RunRequest {
  std::vector<Input> inputs;            ///< at most one for each input of the model
  std::vector<Output> outputs;          ///< these results go there, and not into `RunResult::results`
  std::optional<std::int64_t> samples;  ///< unset: as many as the per-sample arrays have, or 1
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  /// The results wanted beside `status` and the outputs, which may be any params too. Unset: the default
  /// results, or none if there are outputs.
  std::optional<std::vector<std::string>> keep;
  int threads = 0;  ///< at most, since a short run takes fewer; 0: `default_thread_count()`
  Progress progress;
  /// Unset: whichever the cost model expects to be fastest, or the GPU if an array lies there.
  std::optional<Device> device;
  std::optional<Mode> mode;
  /// How many parts of this size the whole run has. Starting a GPU is weighed against all of them.
  double parts = 1;
  /// The most device memory to use, in bytes; 0 for what is free. A larger batch runs in chunks.
  std::int64_t device_memory = 0;
  /// The CUDA stream whose work so far must end before arrays on the GPU are touched.
  void* stream = nullptr;
  /// A promise that no array changes which a table or a spline reads, so a prepared run need not look.
  bool fixed_tables = false;
  /// For a run in parts: params whose lengths are given may have more rows than those add up to, all as many.
  /// Results get as many too.
  bool has_spare_rows = false;
  /// Whether to give `RunResult::stiff_samples`, which takes a byte for each sample.
  bool counts_stiff_samples = false;
};

struct RunResult {
  std::vector<NamedArray> results;  ///< sample axis first; `status` is among them unless it is an output
  std::int64_t samples = 0;
  std::array<std::int64_t, status_names.size()> status_counts{};
  std::int64_t steps = 0;  ///< attempts, summed over the samples
  /// How many of the samples that ended as `max_steps` had their steps held down by stability.
  std::int64_t stiff_samples = 0;
  /// How many samples `method = auto` gave to the stiff method.
  std::int64_t turned_stiff = 0;
  /// How many fits neither failed nor converged.
  std::int64_t unconverged = 0;
  /// Compiling or finding code that this run was the model's first to need, such as the stiff program.
  double compile_seconds = 0;
  CacheUse cache_use = CacheUse::none;
  std::int64_t rounds = 0;
  double lane_use = 1;  ///< the share of lane-steps that advanced a sample
  int lanes = 0;
  int threads = 0;
  double seconds = 0;
  Device device = Device::cpu;
  Mode mode = Mode::persistent;
  /// Only for a run on a GPU.
  struct Gpu {
    std::string name;
    std::int64_t chunks = 0;
    std::int64_t bytes = 0;  ///< of device memory
    /// Starting the driver, and compiling or finding device code: only a model's first run there has them.
    double load_seconds = 0;
    CacheUse cache_use = CacheUse::none;
    int ordinal = 0;
  };
  std::optional<Gpu> gpu;
  /// Why the CPU ran a batch that the cost model would have tried on the GPU; else empty.
  std::string gpu_passed_over;

  void add_compile(std::chrono::duration<double> time, CacheUse use) {
    compile_seconds += time.count();
    if (cache_use != CacheUse::miss && use != CacheUse::none) cache_use = use;
  }

  [[nodiscard]] std::int64_t failed_samples() const {
    std::int64_t failed = 0;
    for (std::size_t code = 0; code < status_counts.size(); ++code)
      failed += is_failure(static_cast<Status>(code)) ? status_counts[code] : 0;
    return failed;
  }

  /// Throws `Error` if there is no such result.
  [[nodiscard]] const Array& operator[](std::string_view name) const;
};

}  // namespace kernelc
