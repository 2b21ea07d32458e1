#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "compiler/options.hpp"
#include "module/description.hpp"
#include "module/device_code.hpp"
#include "module/mode.hpp"
#include "module/status.hpp"
#include "runtime/array.hpp"
#include "runtime/progress.hpp"

namespace kernelc {

struct Input {
  std::string name;  ///< an input's name or alias
  /// Of the declared shape, or a scalar that fills it: shared. With one more leading axis: one for each
  /// sample, except for an `array`. Any element type is taken if its values fit the declared one.
  const Array* values = nullptr;
  std::string origin;  ///< for messages: `--set k`, `inputs.csv`
};

enum class CacheUse { hit, miss, none };

struct RunRequest {
  std::vector<Input> inputs;            ///< at most one for each input of the model
  std::optional<std::int64_t> samples;  ///< unset: as many as the per-sample inputs have, or 1
  std::uint64_t seed = 0;
  std::int64_t first = 0;
  /// The results wanted beside `status`, which may be any params too. Unset: the default results.
  std::optional<std::vector<std::string>> keep;
  int threads = 0;  ///< at most, since a short run takes fewer; 0: `default_thread_count()`
  Progress progress;
  /// Unset: whichever the cost model expects to be fastest.
  std::optional<Device> device;
  std::optional<Mode> mode;
  /// The most device memory to use, in bytes; 0 for what is free. A larger batch runs in chunks.
  std::int64_t device_memory = 0;
  /// Whether to give `RunResult::stiff_samples`, which takes a byte for each sample.
  bool counts_stiff_samples = false;
};

struct RunResult {
  std::vector<NamedArray> results;  ///< sample axis first; `status` is always among them
  std::int64_t samples = 0;
  std::array<std::int64_t, status_names.size()> status_counts{};
  std::int64_t steps = 0;  ///< attempts, summed over the samples
  /// How many of the samples that ended as `max_steps` had their steps held down by stability.
  std::int64_t stiff_samples = 0;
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
  };
  std::optional<Gpu> gpu;
  /// Why the CPU ran a batch that the cost model would have tried on the GPU; else empty.
  std::string gpu_passed_over;

  /// Throws `Error` if there is no such result.
  [[nodiscard]] const Array& operator[](std::string_view name) const;
};

class PreparedRun;
class LoadedModule;
class DeviceLoader;

/// Gives a model's code for a GPU, and says how the cache served.
using DeviceCompiler = std::function<std::pair<DeviceCode, CacheUse>(DeviceTarget)>;

/// A model that is ready to run. Everything here throws `Error`, and nothing prints.
class Model {
 public:
  /// Takes the module from the cache in `cache_folder`, or compiles it and stores it there.
  static Model compile(const std::filesystem::path& file, const CompileOptions& options,
                       const std::optional<std::filesystem::path>& cache_folder);

  /// From code that was compiled earlier: the result of `Compilation::build`, and a source of device code.
  Model(std::string_view shared_object, DeviceCompiler device_compiler);

  [[nodiscard]] const Description& description() const;
  /// Rendered and ready to print, each line ending in a line break. A cache hit gives the same ones.
  [[nodiscard]] const std::string& warnings() const { return warnings_; }
  [[nodiscard]] CacheUse cache_use() const { return cache_use_; }
  [[nodiscard]] double compile_seconds() const { return compile_seconds_; }

  /// Does once what runs of the same request have in common. See runtime/prepared_run.hpp.
  [[nodiscard]] PreparedRun prepare(const RunRequest& request) const;
  [[nodiscard]] RunResult run(const RunRequest& request) const;

 private:
  std::shared_ptr<const LoadedModule> module_;
  std::shared_ptr<DeviceLoader> device_;
  std::string warnings_;
  CacheUse cache_use_ = CacheUse::none;
  double compile_seconds_ = 0;
};

}  // namespace kernelc
