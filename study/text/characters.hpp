#pragma once

#include <algorithm>
#include <cctype>
#include <string_view>
#include <vector>

namespace kernelc::study {

/// Without the spaces and tabs at either end.
[[nodiscard]] inline std::string_view trim(std::string_view text) {
  const auto is_padding = [](char c) { return c == ' ' || c == '\t'; };
  while (!text.empty() && is_padding(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_padding(text.back())) text.remove_suffix(1);
  return text;
}

/// The trimmed batchs between separators: always one more than there are separators.
[[nodiscard]] inline std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> batchs;
  while (true) {
    const std::size_t end = text.find(separator);
    batchs.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return batchs;
    text.remove_prefix(end + 1);
  }
}

[[nodiscard]] inline bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

}  // namespace kernelc::study
