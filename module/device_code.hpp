#pragma once

#include <cstdint>
#include <string>

namespace kernelc {

struct DeviceTarget {
  int architecture = 0;    ///< 90 for sm_90
  int driver_version = 0;  ///< 12040 for CUDA 12.4; 0 where any NVRTC will do
};

[[nodiscard]] inline std::string cuda_version_name(int version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

/// A model compiled for one kind of GPU.
struct DeviceCode {
  std::string cubin;  ///< or PTX, for the driver to compile
  /// The kernel that sets a graph's WHILE condition. It has a module of its own, since older drivers cannot
  /// load it.
  std::string loop_cubin;
  std::int64_t carried_bytes = 0;  ///< of one sample between steps, its arrays included
  std::int64_t scratch_bytes = 0;  ///< of one thread's temporary arrays
};

}  // namespace kernelc
