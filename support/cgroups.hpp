#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kernelc {

struct ControlGroup {
  enum class Version { v1, v2 };

  Version version;
  std::filesystem::path folder;
};

/// The process's own group for a controller such as `cpu`, and each ancestor that can be seen. `root` stands
/// for `/`.
[[nodiscard]] std::vector<ControlGroup> control_groups(const std::string& controller,
                                                       const std::filesystem::path& root);

}  // namespace kernelc
