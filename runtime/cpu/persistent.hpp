#pragma once

#include <cstdint>
#include <functional>

#include "module/abi.hpp"

namespace kernelc {

struct CpuRun {
  abi::Tally tally{};
  int threads = 0;  ///< fewer than asked for, where there was not a vector of samples for each
};

/// Runs every sample of the launch. `progress` may be empty; see `RunRequest::progress`.
[[nodiscard]] CpuRun run_persistent(const abi::Module& module, abi::Launch launch, int threads,
                                    const std::function<void(std::int64_t, std::int64_t)>& progress);

}  // namespace kernelc
