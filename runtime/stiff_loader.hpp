#pragma once

#include <memory>
#include <mutex>

#include "runtime/device_loader.hpp"
#include "runtime/loaded_module.hpp"

namespace kernelc {

/// Compiles or loads a model's stiff program when a sample first needs it, and keeps it.
class StiffLoader {
 public:
  struct Program {
    explicit Program(const ProgramCode& code) : module(code.shared_object), device(code.device_compiler) {}

    LoadedModule module;
    DeviceLoader device;
  };

  explicit StiffLoader(StiffCompiler compiler) : compiler_(std::move(compiler)) {}

  /// Sets `cache_use` if this call did the work.
  Program& load(const Interruption& interruption, CacheUse& cache_use);

  int gpu_turn = 0;

 private:
  StiffCompiler compiler_;
  std::mutex mutex_;
  std::unique_ptr<Program> program_;
};

}  // namespace kernelc
