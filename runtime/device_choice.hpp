#pragma once

#include <string>

#include "runtime/device_loader.hpp"
#include "runtime/loaded_module.hpp"

namespace kernelc {

struct DeviceChoice {
  cuda::DeviceProgram* program = nullptr;  ///< null for the CPU
  Mode gpu_mode = Mode::persistent;
  double load_seconds = 0;
  std::string gpu_passed_over;  ///< as in `RunResult`
};

/// Decides where a run goes, and loads the model there. The tables must be fitted and the shared work done.
/// Throws `Error` if the request asks for a GPU that cannot be used.
[[nodiscard]] DeviceChoice choose_device(const LoadedModule& module, DeviceLoader& device,
                                         const RunRequest& request, const abi::Launch& launch);

}  // namespace kernelc
