#pragma once

#include <string>
#include <vector>

namespace kernelc {

/// The names by which to try to open NVRTC, best first.
[[nodiscard]] std::vector<std::string> nvrtc_candidates();

/// Folders of Python packages, with colons between them, that may hold NVIDIA's wheels.
void set_python_path(std::string folders);

}  // namespace kernelc
