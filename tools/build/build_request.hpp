#pragma once

#include "tools/tools.hpp"

namespace kernelc::tools {

struct BuildRequest {
  CompileOptions options;
  std::filesystem::path folder;
  std::vector<int> architectures;
  std::vector<Variant> variants;
  std::string module_name;  ///< empty for the model's own
  std::optional<std::filesystem::path> depfile;
  std::optional<std::filesystem::path> source;  ///< for the module as C
};

[[nodiscard]] BuildRequest read_build_request(const Call& call);

}  // namespace kernelc::tools
