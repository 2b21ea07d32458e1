#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "runtime/loaded_module.hpp"
#include "runtime/model.hpp"

namespace kernelc {

namespace replay {
struct Program;
}

/// Makes what a model's replays need when the first asks for it, and keeps it. The model must have a source.
class ReplayLoader {
 public:
  /// One of the model's programs.
  const replay::Program& program(const Model& model, ProgramChoice choice);
  /// That program as code that leaves checkpoints. Null if it is not in the cache and cannot be compiled.
  const LoadedModule* with_checkpoints(const Model& model, ProgramChoice choice,
                                       const Interruption& interruption);

 private:
  struct Entry {
    std::shared_ptr<const replay::Program> program;
    std::optional<std::unique_ptr<LoadedModule>> with_checkpoints;
  };

  std::mutex mutex_;
  std::map<ProgramChoice, Entry> entries_;
};

}  // namespace kernelc
