#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Other formats, to the language's text.
namespace kernelc::import {

struct Translation {
  std::string source;
  std::vector<std::string> other_files;  ///< that were read
  std::vector<std::string> warnings;
};

/// Whether its name says that it is SBML.
[[nodiscard]] bool is_sbml(const std::filesystem::path& file);
/// Throws `Error` if it is malformed, or cannot be run.
[[nodiscard]] Translation translate_sbml(const std::filesystem::path& file);

}  // namespace kernelc::import
