#pragma once

#include <filesystem>
#include <string>

namespace kernelc::study {

/// All of a text file in UTF-8, with each line ending in LF. Throws `Error` for a file that is not text.
[[nodiscard]] std::string read_text_file(const std::filesystem::path& path);

}  // namespace kernelc::study
