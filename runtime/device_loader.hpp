#pragma once

#include <mutex>
#include <optional>

#include "runtime/cuda/device_program.hpp"
#include "runtime/model.hpp"

namespace kernelc {

/// Puts a model on the GPU when a run first needs it there, and keeps it there. Hold `mutex` while using it.
class DeviceLoader {
 public:
  explicit DeviceLoader(DeviceCompiler compiler) : compiler_(std::move(compiler)) {}

  /// Needs no lock.
  [[nodiscard]] bool has_code() const { return static_cast<bool>(compiler_); }
  [[nodiscard]] bool is_loaded() const { return program_.has_value(); }
  /// Throws `Error`, saying what is missing.
  cuda::DeviceProgram& load();
  [[nodiscard]] CacheUse cache_use() const { return cache_use_; }

  std::mutex mutex;

 private:
  DeviceCompiler compiler_;
  std::optional<cuda::Gpu> gpu_;
  std::optional<cuda::DeviceProgram> program_;
  CacheUse cache_use_ = CacheUse::none;
};

}  // namespace kernelc
