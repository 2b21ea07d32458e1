#pragma once

#include <filesystem>
#include <functional>

#include "module/stored_model.hpp"

namespace kernelc::tools {

/// A Make rule by which `module` depends on its source files. One that no rule can name is left out, with a
/// warning.
[[nodiscard]] std::string render_depfile(const std::filesystem::path& module, const SavedSource& source,
                                         const std::function<void(std::string_view)>& warn);

}  // namespace kernelc::tools
