#include "runtime/device_loader.hpp"

namespace kernelc {

cuda::DeviceProgram& DeviceLoader::load() {
  if (program_) return *program_;
  if (!has_code()) throw Error("this module has no code for a GPU; build it with `kernelc build --cuda`");
  if (!gpu_) gpu_.emplace();
  auto [code, cache_use] = compiler_(gpu_->info().target);
  cache_use_ = cache_use;
  const cuda::Gpu::Current current(*gpu_);
  return program_.emplace(*gpu_, std::move(code));
}

}  // namespace kernelc
