#pragma once

#include "module/abi.hpp"
#include "module/mode.hpp"
#include "runtime/progress.hpp"

namespace kernelc {

struct CpuRun {
  abi::Tally tally{};
  int threads = 0;  ///< fewer than asked for, where there was not a vector of samples for each
};

/// Runs every sample of the launch.
[[nodiscard]] CpuRun run_on_cpu(const abi::Module& module, abi::Launch launch, Mode mode, int threads,
                                const Progress& progress);

/// Runs all the launch's samples as one batch in the graph mode, on this thread, but stops after `budget`
/// steps of a vector.
[[nodiscard]] abi::Tally try_on_cpu(const abi::Module& module, abi::Launch launch, abi::Count budget);

}  // namespace kernelc
