#pragma once

#include <filesystem>
#include <string_view>

namespace kernelc::tools {

enum class BuiltFile { library, header, manifest, source, depfile };

[[nodiscard]] std::string_view name_of(BuiltFile kind);

/// Throws `Error` if `path` holds anything but a file of that kind which some release of `build` wrote.
void require_replaceable(const std::filesystem::path& path, BuiltFile kind);

}  // namespace kernelc::tools
