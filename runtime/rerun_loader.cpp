#include "runtime/rerun_loader.hpp"

namespace kernelc {

// The lock is not held while compiling: a thread that waited for it could not be interrupted.
RerunLoader::Program& RerunLoader::load(ProgramChoice choice, const Interruption& interruption,
                                        CacheUse& cache_use) {
  if (const std::lock_guard lock(mutex_); programs_.contains(choice)) return *programs_.at(choice);
  if (!compiler_) throw Error("a sample needs another program, and this module has no code for that");
  const ProgramCode code = compiler_(choice, interruption);
  auto program = std::make_unique<Program>(code, isa_);
  program->device.gpu_turn = gpu_turn;
  cache_use = code.cache_use;
  const std::lock_guard lock(mutex_);
  return *programs_.try_emplace(choice, std::move(program)).first->second;
}

}  // namespace kernelc
