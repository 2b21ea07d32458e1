#include "runtime/cuda/device_program.hpp"

#include "module/device_abi.hpp"

namespace kernelc::cuda {
namespace {

int blocks_that_fit(const Gpu& gpu, FunctionHandle kernel) {
  int on_each = 0;
  gpu.driver().resident_blocks(&on_each, kernel, abi::block_threads, 0);
  if (on_each == 0) throw Error("this model's kernel is too large for the GPU");
  return on_each * gpu.info().multiprocessors;
}

}  // namespace

DeviceProgram::DeviceProgram(const Gpu& device, DeviceCode device_code)
    : gpu(device),
      code(std::move(device_code)),
      kernels(gpu, code.cubin),
      persistent_blocks(blocks_that_fit(gpu, kernel("kernelc_persistent"))),
      round_blocks(blocks_that_fit(gpu, kernel("kernelc_round"))),
      stream(gpu),
      transfers(gpu),
      job(gpu, sizeof(abi::Job)),
      counters(gpu, sizeof(abi::Counters)) {
  if (gpu.driver().version() >= oldest_driver_with_loops && !code.loop_cubin.empty())
    loop_condition.emplace(gpu, code.loop_cubin);
}

GpuCapacity DeviceProgram::capacity() const {
  return {.multiprocessors = static_cast<double>(gpu.info().multiprocessors),
          .hertz = gpu.info().hertz,
          .f32_per_f64 = static_cast<double>(gpu.info().f32_per_f64),
          .resident_threads = static_cast<double>(persistent_blocks) * abi::block_threads,
          .carried_bytes = static_cast<double>(code.carried_bytes)};
}

}  // namespace kernelc::cuda
