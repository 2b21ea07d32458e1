#include "runtime/caller_device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace kernelc {
namespace {

bool is_on_device(const NamedView& array) { return array.values.on_device; }

cuda::DeviceProgram& load(DeviceLoader& device, const RunRequest& request) {
  if (request.device == Device::cpu)
    throw Error("arrays on the GPU cannot be run on the CPU; copy them first");
  return device.load(request.progress);
}

// A kernel that touched such an array would end all use of the GPU in this process.
void require_reachable(const cuda::Gpu& gpu, const NamedView& array) {
  const std::span bytes = array.values.extent();
  if (!array.values.on_device || bytes.empty()) return;
  for (const std::byte* end : {&bytes.front(), &bytes.back()}) {
    int ordinal = 0;
    if (gpu.driver().pointer_attribute.unchecked(&ordinal, cuda::PointerAttribute::device_ordinal,
                                                 std::bit_cast<cuda::Address>(end)) != 0)
      throw Error(fmt::format("`{}` is said to be on the GPU, but does not lie in its memory", array.name));
    if (ordinal != gpu.info().ordinal) {
      throw Error(fmt::format("`{}` is on GPU {}, and kernelc uses GPU {}; choose with CUDA_VISIBLE_DEVICES",
                              array.name, ordinal, gpu.info().ordinal));
    }
  }
}

}  // namespace

bool has_arrays_on_device(const RunRequest& request) {
  return std::ranges::any_of(request.inputs, is_on_device) ||
         std::ranges::any_of(request.outputs, is_on_device);
}

CallerDevice::CallerDevice(DeviceLoader& device, const RunRequest& request)
    : device_(device),
      program_(load(device, request)),
      stream_(static_cast<cuda::StreamHandle>(request.stream)) {
  wait_for_stream();
  const cuda::Gpu::Current current(program_.gpu);
  for (const Input& input : request.inputs) require_reachable(program_.gpu, input);
  for (const Output& output : request.outputs) require_reachable(program_.gpu, output);
}

// A run needs the host between its slices, so nothing would be gained by leaving the wait to the GPU.
void CallerDevice::wait_for_stream() const {
  const cuda::Gpu::Current current(program_.gpu);
  // The default stream would not wait for the non-blocking ones, which most libraries write on.
  if (stream_ == nullptr) return program_.gpu.driver().wait_for_context();
  program_.gpu.driver().wait_for_stream(stream_);
}

void CallerDevice::fetch(std::span<const std::byte> from, std::byte* to) const {
  const DeviceLoader::SoleUse sole_use(device_);
  const cuda::Gpu::Current current(program_.gpu);
  program_.transfers.download(to, std::bit_cast<cuda::Address>(from.data()), from.size());
}

void CallerDevice::send(std::span<const std::byte> from, const std::byte* to) const {
  const DeviceLoader::SoleUse sole_use(device_);
  const cuda::Gpu::Current current(program_.gpu);
  program_.transfers.upload(std::bit_cast<cuda::Address>(to), from.data(), from.size());
  program_.transfers.wait();
}

}  // namespace kernelc
