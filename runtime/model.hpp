#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "compiler/options.hpp"
#include "module/stored_model.hpp"
#include "runtime/host_loader.hpp"
#include "runtime/request.hpp"
#include "support/error.hpp"

namespace kernelc {

class Compilation;
class DeviceLoader;
class PreparedRun;
class ReplayLoader;
class RerunLoader;

/// Gives a model's code for a GPU, and says how the cache served. Empty for a module that has none.
using DeviceCompiler = std::function<std::pair<DeviceCode, CacheUse>(DeviceTarget, const Interruption&)>;

/// One of a model's programs, for the CPU and for a GPU.
struct ProgramCode {
  HostCode host;
  DeviceCompiler device_compiler;
  CacheUse cache_use = CacheUse::none;
};

/// Gives a program other than the first.
using RerunCompiler = std::function<ProgramCode(ProgramChoice, const Interruption&)>;

/// What is left unset is the default for source, and whatever a built module has.
struct LoadOptions {
  std::string name;
  std::optional<Precision> precision;
  std::optional<Isa> isa;
  std::optional<std::filesystem::path> cache_folder;  ///< unset: no cache
  Interruption interruption;
  Variant variant;

  [[nodiscard]] CompileOptions for_compiler() const {
    return {name, precision.value_or(Precision::f64), isa.value_or(best_isa()), {}, variant};
  }
};

/// A model that is ready to run, from any number of threads. Everything here throws `Error`, and nothing
/// prints.
class Model {
 public:
  /// From a source file, through the cache, or from a built module.
  static Model load(const std::filesystem::path& file, const LoadOptions& options);
  /// From source. Its imports start from the current folder.
  static Model compile(const std::string& text, const LoadOptions& options);
  /// From a built module's bytes, or from the result of `save`.
  static Model restore(std::string_view bytes, const LoadOptions& options);

  /// From code that was compiled earlier: the result of `Compilation::build`, and a source of device code.
  /// A run gives the `unasked_results` only if it names them.
  Model(const HostCode& host, Isa isa, DeviceCompiler device_compiler, RerunCompiler rerun_compiler = {},
        const std::vector<std::string>& unasked_results = {});

  /// All that another process needs to make the same model: its sources as they were read, or its module.
  [[nodiscard]] std::string save() const { return save_(); }

  /// The same model with other code, in place of any variant that this is. The model, its copies and its
  /// variants remember each other, so asking again is cheap. A built module has only what it was built with.
  [[nodiscard]] Model with(const Variant& variant, const Interruption& interruption = {}) const;
  /// Normalised.
  [[nodiscard]] const Variant& variant() const { return options_.variant; }
  /// Those that it was loaded with, but for the interruption.
  [[nodiscard]] const LoadOptions& options() const { return options_; }

  [[nodiscard]] const Description& description() const;
  [[nodiscard]] Isa isa() const { return isa_; }
  [[nodiscard]] bool is_built() const { return is_built_; }
  /// Rendered and ready to print, each line ending in a line break. A cache hit gives the same ones.
  [[nodiscard]] const std::string& warnings() const { return warnings_; }
  [[nodiscard]] CacheUse cache_use() const { return cache_use_; }
  [[nodiscard]] double compile_seconds() const { return compile_seconds_; }

  /// Before any run: processes on one machine that give different turns get different GPUs, while they last.
  /// It holds for the model's variants too.
  void take_gpu_in_turn(int turn);

  /// Does once what runs of the same request have in common. See runtime/prepared_run.hpp.
  [[nodiscard]] PreparedRun prepare(const RunRequest& request) const;
  [[nodiscard]] RunResult run(const RunRequest& request) const;
  /// The gradients of the sum of each cotangent times its result, by the inputs that the request's `keep` and
  /// `outputs` name. They are the results, beside `status` and any `result.NAME`. The first call for these
  /// names may compile.
  [[nodiscard]] RunResult vjp(const RunRequest& request, std::span<const Input> cotangents) const;
  /// The variant that `vjp` runs, with cotangents for those results.
  [[nodiscard]] Model for_gradient(const RunRequest& request, std::vector<std::string> results) const;
  /// What the replays of this model's samples share. See runtime/replay/replay.hpp.
  [[nodiscard]] ReplayLoader& replay_loader() const { return *replay_; }

 private:
  struct Family;

  static Model from_source(const std::shared_ptr<Compilation>& compilation, const LoadOptions& options);
  static Model from_built(const std::shared_ptr<const BuiltModule>& module, const std::string& subject,
                          const LoadOptions& options);
  static Model from_stored(std::string_view bytes, const std::string& subject, const LoadOptions& options);
  static Model timed(const LoadOptions& options, const std::function<Model()>& make);
  static Model first_of_family(const LoadOptions& options, const std::function<Model()>& make);
  void set_gpu_turn(int turn);

  std::shared_ptr<HostLoader> host_;
  std::shared_ptr<DeviceLoader> device_;
  std::shared_ptr<RerunLoader> reruns_;
  std::shared_ptr<ReplayLoader> replay_;
  std::function<std::string()> save_;
  std::function<Model(const LoadOptions&)> load_variant_;
  std::shared_ptr<Family> family_;
  LoadOptions options_;
  Isa isa_;
  bool is_built_ = false;
  std::string warnings_;
  CacheUse cache_use_ = CacheUse::none;
  double compile_seconds_ = 0;
};

}  // namespace kernelc
