// How a model gets its code: from the cache, or else from the compiler.

#include <fmt/format.h>

#include <atomic>
#include <sstream>
#include <stdexcept>

#include "cache/cache.hpp"
#include "compiler/compilation.hpp"
#include "runtime/device_loader.hpp"
#include "runtime/loaded_module.hpp"
#include "runtime/model.hpp"
#include "support/plain_stream.hpp"

namespace kernelc {
namespace {

using Folder = std::optional<std::filesystem::path>;

struct Entry {
  std::string bytes;
  CacheUse use = CacheUse::none;
  std::string warning;
};

Entry find_or_make(const Folder& folder, const std::string& key, const std::function<std::string()>& make) {
  if (!folder) return {make()};
  const cache::Store store(*folder);
  if (std::optional<std::string> found = store.find(key)) return {std::move(*found), CacheUse::hit};
  Entry entry{make(), CacheUse::miss};
  try {
    store.insert(key, entry.bytes);
  } catch (const std::runtime_error& error) {
    entry.warning = fmt::format("kernelc: warning: the compiled model was not cached: {}\n", error.what());
  }
  return entry;
}

// An entry is a line of text, a zero byte, and the code.
std::string join_entry(const std::string& text, const std::string& code) { return text + '\0' + code; }

std::pair<std::string_view, std::string_view> split_entry(std::string_view entry) {
  const std::size_t zero = entry.find('\0');
  return {entry.substr(0, zero), entry.substr(zero + 1)};
}

std::pair<DeviceCode, CacheUse> device_code(Compilation& compilation, const Folder& folder,
                                            DeviceTarget target, const Interruption& interruption) {
  const Entry entry = find_or_make(folder, compilation.device_fingerprint(target), [&] {
    const DeviceCode code = compilation.build_device(target, interruption).code;
    return join_entry(fmt::format("{} {} {} {}", code.carried_bytes, code.scratch_bytes, code.array_bytes,
                                  code.cubin.size()),
                      code.cubin + code.ptx);
  });
  const auto [sizes, images] = split_entry(entry.bytes);
  DeviceCode code;
  std::size_t cubin_bytes = 0;
  plain(std::istringstream(std::string(sizes))) >> code.carried_bytes >> code.scratch_bytes >>
      code.array_bytes >> cubin_bytes;
  code.cubin = images.substr(0, cubin_bytes);
  code.ptx = images.substr(cubin_bytes);
  code.loop_cubin = [folder, target] {
    return find_or_make(folder, loop_condition_fingerprint(target),
                        [&] { return build_loop_condition(target); })
        .bytes;
  };
  return {std::move(code), entry.use};
}

// What cannot be loaded must not be stored, or a broken helper would spoil later runs too.
std::string build_and_try(Compilation& compilation, Vectorisation vectorisation,
                          const Interruption& interruption) {
  std::string code = compilation.build(compilation.options().isa, interruption, vectorisation);
  const LoadedModule trial(code);
  return code;
}

/// Compiles either of a model's two programs for the CPU, from any thread.
class LateCompiler {
 public:
  /// The first call goes on with the work that `begun` has done.
  LateCompiler(const std::shared_ptr<Compilation>& begun, Folder folder)
      : begun_(begun),
        source_(begun->source()),
        options_(begun->options()),
        key_(begun->fingerprint()),
        folder_(std::move(folder)) {}

  std::pair<std::string, CacheUse> compile(Vectorisation vectorisation, const Interruption& interruption) {
    const std::string key = fmt::format("vectorisation {}\n{}", static_cast<int>(vectorisation), key_);
    Entry entry = find_or_make(folder_, key, [&] {
      std::shared_ptr<Compilation> compilation = begun_.exchange(nullptr);
      if (!compilation) compilation = std::make_shared<Compilation>(source_.files, options_);
      return build_and_try(*compilation, vectorisation, interruption);
    });
    return {std::move(entry.bytes), entry.use};
  }

 private:
  std::atomic<std::shared_ptr<Compilation>> begun_;
  SavedSource source_;
  CompileOptions options_;
  std::string key_;
  Folder folder_;
};

// A run needs just one of two programs for the CPU. And a compile is wasted if the run asks for a variant,
// which is costly with many inputs, and likely with no end time.
bool is_compiled_late(const Description& description) {
  constexpr std::size_t many_inputs = 64;
  const InputInfo* end_time = description.find_input("solve.t1");
  return description.within_sample_percent > 0 || (end_time != nullptr && end_time->required) ||
         (!description.is_kernel && description.inputs.size() > many_inputs);
}

// Also gives the cache's warning.
std::pair<ProgramCode, std::string> program_code(const std::shared_ptr<Compilation>& compilation,
                                                 const Folder& folder, const Interruption& interruption) {
  const Entry entry = find_or_make(folder, compilation->fingerprint(), [&] {
    const Description description = compilation->describe(compilation->options().isa);
    const std::string content =
        is_compiled_late(description)
            ? join_entry(to_json(description), "")
            : join_entry("", build_and_try(*compilation, Vectorisation::across_samples, interruption));
    return join_entry(compilation->save_warnings(), content);
  });
  const auto [saved_warnings, content] = split_entry(entry.bytes);
  if (entry.use == CacheUse::hit) compilation->restore_warnings(saved_warnings);
  const auto [description, shared_object] = split_entry(content);
  HostCode host{std::string(shared_object), std::string(description)};
  // The compilation lives on, so that device code comes from the text that was read now.
  std::shared_ptr<Compilation> for_gpu = compilation;
  if (shared_object.empty()) {
    host.compiler =
        std::bind_front(&LateCompiler::compile, std::make_shared<LateCompiler>(compilation, folder));
    for_gpu = std::make_shared<Compilation>(compilation->source().files, compilation->options());
  }
  const auto for_device = [for_gpu, folder](DeviceTarget target, const Interruption& meanwhile) {
    return device_code(*for_gpu, folder, target, meanwhile);
  };
  return {{std::move(host), for_device, entry.use}, entry.warning};
}

}  // namespace

Model Model::from_source(const std::shared_ptr<Compilation>& compilation, const LoadOptions& options) {
  const auto [code, cache_warning] = program_code(compilation, options.cache_folder, options.interruption);
  const auto source = std::make_shared<const SavedSource>(compilation->source());
  const CompileOptions& own = compilation->options();
  const auto for_rerun = [source, own, folder = options.cache_folder](ProgramChoice program,
                                                                      const Interruption& interruption) {
    return program_code(Compilation::for_rerun(*source, own, program), folder, interruption).first;
  };
  Model model(code.host, own.isa, code.device_compiler, for_rerun);
  const auto compile_seconds = [source, own] {
    return device_compile_seconds(Compilation(source->files, own).emit(Listing::cuda).size());
  };
  model.device_->start.expect(
      {compile_seconds, options.cache_folder, "owed for device code\n" + compilation->fingerprint()});
  model.save_ = [source] { return encode(*source); };
  model.load_variant_ = [source, own](const LoadOptions& wanted) {
    CompileOptions varied = own;
    varied.variant = wanted.variant;
    return from_source(std::make_shared<Compilation>(source->files, varied), wanted);
  };
  model.warnings_ = compilation->warnings() + cache_warning;
  model.cache_use_ = code.cache_use;
  return model;
}

}  // namespace kernelc
