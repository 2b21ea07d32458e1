#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kernelc::study {

using TextRow = std::vector<std::string>;

[[nodiscard]] std::size_t character_count(std::string_view text);

/// Indented lines, whose first `names` columns are aligned left and the rest right.
[[nodiscard]] std::string render_table(const std::vector<TextRow>& rows, std::size_t names);

[[nodiscard]] std::string rounded(double value, int digits = 6);

/// A user's text on one line, which cannot steer a terminal.
[[nodiscard]] std::string without_controls(std::string_view text);

}  // namespace kernelc::study
