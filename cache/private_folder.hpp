#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// Entries hold code that will be run. So a folder or a file is trusted only if it belongs to this user or to
/// root, and nobody else can write to it.
namespace kernelc::cache {

/// What is made is the user's alone from the start. Throws `std::system_error`.
void create_private_folder(const std::filesystem::path& folder);

/// Why an existing folder is not trusted, and the remedy.
[[nodiscard]] std::optional<std::string> distrust_of(const std::filesystem::path& folder);

/// Nothing unless it is a regular file, and both it and its folder are trusted.
[[nodiscard]] std::optional<std::string> read_trusted(const std::filesystem::path& file);

}  // namespace kernelc::cache
