#include "runtime/replay/replay_loader.hpp"

#include "cache/cache.hpp"
#include "compiler/replay/shortcut.hpp"

namespace kernelc {
namespace {

std::unique_ptr<LoadedModule> load_with_checkpoints(const replay::Program& program,
                                                    const LoadOptions& options,
                                                    const Interruption& interruption) {
  bool is_in_interruption = false;
  const auto watched = [&] {
    is_in_interruption = true;
    if (interruption) interruption();
    is_in_interruption = false;
  };
  std::unique_ptr<LoadedModule> module;
  try {
    const std::string key = "with checkpoints\n" + program.compilation->fingerprint();
    std::optional<cache::Store> store;
    if (options.cache_folder) store.emplace(*options.cache_folder);
    if (const std::optional<std::string> found = store ? store->find(key) : std::nullopt)
      return std::make_unique<LoadedModule>(*found);
    const std::string code = replay::build_with_checkpoints(program, watched);
    module = std::make_unique<LoadedModule>(code);
    if (store) store->insert(key, code);
  } catch (const std::runtime_error&) {
    // With no compile helper, the interpreter gets to the same place, more slowly.
    if (is_in_interruption) throw;
  }
  return module;
}

}  // namespace

const replay::Program& ReplayLoader::program(const Model& model, ProgramChoice choice) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[choice];
  if (!entry.program) {
    const auto source = std::get<SavedSource>(decode_model(model.save(), "the model"));
    const CompileOptions options = [&] {
      CompileOptions own{source.name, source.precision, model.isa(), choice, model.options().variant};
      own.variant.is_for_replay = true;
      return own;
    }();
    entry.program = std::make_shared<replay::Program>(std::make_shared<Compilation>(source.files, options));
  }
  return *entry.program;
}

// The lock is not held while compiling: a thread that waited for it could not be interrupted.
const LoadedModule* ReplayLoader::with_checkpoints(const Model& model, ProgramChoice choice,
                                                   const Interruption& interruption) {
  if (const std::lock_guard lock(mutex_); entries_[choice].with_checkpoints)
    return entries_[choice].with_checkpoints->get();
  std::unique_ptr<LoadedModule> module =
      load_with_checkpoints(program(model, choice), model.options(), interruption);
  const std::lock_guard lock(mutex_);
  auto& kept = entries_[choice].with_checkpoints;
  if (!kept) kept = std::move(module);
  return kept->get();
}

}  // namespace kernelc
