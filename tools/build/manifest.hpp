#pragma once

#include <string>

#include "module/stored_model.hpp"

namespace kernelc::tools {

/// What a built module holds, as TOML for people and tools. Loading the module does not read it.
[[nodiscard]] std::string render_manifest(const BuiltModule& module, const Description& description);

}  // namespace kernelc::tools
