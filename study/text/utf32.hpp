#pragma once

#include <cstring>
#include <filesystem>
#include <span>
#include <string>

namespace kernelc::study {

/// One cell of a column of text, in UTF-8.
[[nodiscard]] inline std::string text_in(std::span<const std::byte> cell) {
  std::u32string wide(cell.size() / sizeof(char32_t), U'\0');
  std::memcpy(wide.data(), cell.data(), cell.size());
  wide.erase(wide.find_last_not_of(U'\0') + 1);
  return std::filesystem::path(wide).string();
}

}  // namespace kernelc::study
