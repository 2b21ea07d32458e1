#pragma once

#include "runtime/device_loader.hpp"

namespace kernelc {

[[nodiscard]] bool has_arrays_on_device(const RunRequest& request);

/// How the host reaches the arrays that a caller has on the GPU.
class CallerDevice {
 public:
  /// Waits for the request's stream. Throws `Error` if an array is not on the GPU that runs models.
  CallerDevice(DeviceLoader& device, const RunRequest& request);

  /// Or for all the work in the context, if the request names no stream.
  void wait_for_stream() const;
  /// Copies bytes from the GPU.
  void fetch(std::span<const std::byte> from, std::byte* to) const;
  /// And to it.
  void send(std::span<const std::byte> from, const std::byte* to) const;

 private:
  DeviceLoader& device_;
  cuda::DeviceProgram& program_;
  cuda::StreamHandle stream_;
};

}  // namespace kernelc
