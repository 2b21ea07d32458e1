#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "runtime/model.hpp"

namespace kernelc::gpu_check {

/// Compiles every model and kernel in `examples` for this family of CPUs and for each target, and the plain
/// Kepler kernel too, into `folder`. Nothing else in gpu-check needs a compiler.
void prepare_code(const std::filesystem::path& examples, std::span<const DeviceTarget> targets,
                  const std::filesystem::path& folder);

/// The part of a prepared folder that suits this CPU and one GPU.
class PreparedCode {
 public:
  /// Throws `Error` if the folder has no code for the GPU, or none that its driver can load.
  PreparedCode(std::filesystem::path folder, DeviceTarget gpu);

  [[nodiscard]] Model load(const std::string& example) const;
  [[nodiscard]] Model load_with_gradient(const std::string& example) const;
  [[nodiscard]] std::string loop_cubin() const;
  [[nodiscard]] std::string plain_kepler_cubin() const;

  std::vector<std::string> examples;
  Isa isa;
  int architecture = 0;  ///< of the cubins, which may be below the GPU's
  std::string nvrtc;     ///< the version that compiled them

 private:
  std::filesystem::path folder_;
};

}  // namespace kernelc::gpu_check
