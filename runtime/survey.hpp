#pragma once

#include "module/abi.hpp"
#include "runtime/cost_model.hpp"

namespace kernelc {

/// Learns what a run's samples are like, by running a few from all along it on the CPU and dropping the
/// results. It counts steps and never reads a clock, so the same run always gets the same answer.
/// The tables must be fitted and the shared work done.
[[nodiscard]] Workload survey(const abi::Module& module, const Description& description,
                              const abi::Launch& launch);

}  // namespace kernelc
