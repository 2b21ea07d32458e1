#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/device_loader.hpp"
#include "runtime/host_loader.hpp"

namespace kernelc {

/// Compiles or loads each of a model's later programs when a sample first needs it, and keeps it.
class RerunLoader {
 public:
  struct Program {
    Program(const ProgramCode& code, Isa isa) : host(code.host, isa), device(code.device_compiler) {}

    HostLoader host;
    DeviceLoader device;
  };

  RerunLoader(RerunCompiler compiler, Isa isa) : compiler_(std::move(compiler)), isa_(isa) {}

  /// Sets `cache_use` if this call did the work.
  Program& load(ProgramChoice choice, const Interruption& interruption, CacheUse& cache_use);

  int gpu_turn = 0;

 private:
  RerunCompiler compiler_;
  Isa isa_;
  std::mutex mutex_;
  std::map<ProgramChoice, std::unique_ptr<Program>> programs_;
};

}  // namespace kernelc
