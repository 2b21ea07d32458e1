#include "runtime/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <system_error>

#include "cache/cache.hpp"
#include "compiler/compilation.hpp"
#include "runtime/binding.hpp"
#include "runtime/cpu/persistent.hpp"
#include "runtime/cpu/thread_count.hpp"
#include "runtime/loaded_module.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// A cache entry is the saved warnings, this byte, and the shared object.
constexpr char separator = '\0';

}  // namespace

const Array& RunResult::operator[](std::string_view name) const {
  const auto found = std::ranges::find(results, name, &NamedArray::name);
  if (found == results.end()) throw Error(fmt::format("there is no result `{}`", name));
  return found->values;
}

Model Model::compile(const std::filesystem::path& file, const CompileOptions& options,
                     const std::optional<std::filesystem::path>& cache_folder) {
  const Clock::time_point start = Clock::now();
  if (!runs_here(options.isa)) {
    throw Error(fmt::format("this CPU does not run {} code; its best is {}", info(options.isa).name,
                            info(best_isa()).name));
  }
  Compilation compilation(file, options);
  const std::string key = compilation.fingerprint();
  Model model;
  std::optional<std::string> entry = cache_folder ? cache::Store(*cache_folder).find(key) : std::nullopt;
  if (entry) {
    model.cache_use_ = CacheUse::hit;
    compilation.restore_warnings(std::string_view(*entry).substr(0, entry->find(separator)));
  } else {
    const std::string code = compilation.build();
    entry = compilation.save_warnings() + separator + code;
  }
  model.module_ = std::make_shared<LoadedModule>(std::string_view(*entry).substr(entry->find(separator) + 1));
  model.warnings_ = compilation.warnings();

  if (cache_folder && model.cache_use_ != CacheUse::hit) {
    model.cache_use_ = CacheUse::miss;
    try {
      cache::Store(*cache_folder).insert(key, *entry);
    } catch (const std::system_error& error) {
      model.warnings_ +=
          fmt::format("kernelc: warning: the compiled model was not cached: {}\n", error.what());
    }
  }
  model.compile_seconds_ = seconds_since(start);
  return model;
}

const Description& Model::description() const { return module_->description(); }

RunResult Model::run(const RunRequest& request) const {
  const Clock::time_point start = Clock::now();
  Binding binding(description(), request);
  const CpuRun run =
      run_persistent(module_->code(), binding.launch(),
                     request.threads > 0 ? request.threads : default_thread_count(), request.progress);
  RunResult result{
      .results = binding.take_results(),
      .samples = binding.launch().samples,
      .steps = run.tally.steps,
      .rounds = 1,
      .lane_use = run.tally.lane_steps > 0
                      ? static_cast<double>(run.tally.steps) / static_cast<double>(run.tally.lane_steps)
                      : 1,
      .lanes = module_->code().lanes,
      .threads = run.threads,
  };
  for (const std::uint8_t status : result["status"].elements<std::uint8_t>())
    ++result.status_counts.at(status);
  result.seconds = seconds_since(start);
  return result;
}

}  // namespace kernelc
