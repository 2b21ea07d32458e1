#pragma once

#include <deque>
#include <string>

#include "runtime/cuda/resources.hpp"
#include "runtime/model.hpp"

namespace kernelc::gpu_check {

/// Runs plain_kepler.cu on batches of one size. It keeps its device and pinned memory from run to run, as a
/// program that cared for speed would. `gpu` must be current for as long as this lives.
class PlainKepler {
 public:
  PlainKepler(const cuda::Gpu& gpu, const std::string& cubin, std::int64_t orbits);

  /// From host memory to new arrays there, as `Model::run` does: `r`, `v`, `accepted`, `rejected` and
  /// `status`.
  [[nodiscard]] RunResult run(const Array& r, const Array& v) const;

 private:
  /// One array on the device, and the pinned memory that it travels through.
  struct Column {
    Column(const cuda::Gpu& gpu, std::size_t bytes) : device(gpu, bytes), pinned(gpu, bytes), arrived(gpu) {}

    cuda::DeviceMemory device;
    cuda::PinnedMemory pinned;
    cuda::Event arrived;
  };

  void upload(const Array& values, const Column& column) const;

  const cuda::Gpu& gpu_;
  std::int64_t orbits_;
  cuda::CodeModule module_;
  cuda::FunctionHandle kernel_;
  cuda::Stream stream_;
  std::deque<Column> columns_;
};

}  // namespace kernelc::gpu_check
