#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compiler/toolchain/nvrtc_library.hpp"
#include "module/device_code.hpp"

namespace kernelc {

/// NVIDIA's run-time compiler, set up for one kind of GPU.
class Nvrtc {
 public:
  struct Output {
    std::string cubin;
    std::string ptx;
    std::string log;  ///< with the registers, stack and spills of each kernel
  };

  /// Takes the first NVRTC that suits both the GPU and the driver. Throws `Error` if there is none.
  explicit Nvrtc(DeviceTarget target);

  /// All that the output depends on, besides the source.
  [[nodiscard]] std::string fingerprint() const;
  /// Compiles source that includes no header. Throws `Error` if NVRTC refuses it.
  [[nodiscard]] Output compile(const std::string& source) const;

 private:
  NvrtcLibrary library_;
  std::vector<std::string> options_;
};

/// The version, GPUs and file of the first NVRTC that can be opened.
[[nodiscard]] std::optional<std::string> describe_nvrtc();

}  // namespace kernelc
