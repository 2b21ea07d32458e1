#include "cli/files/csv_header.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "cli/files/csv_numbers.hpp"
#include "cli/text/characters.hpp"

namespace kernelc::cli {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_lines_above = 100;

/// A title follows no rules, so this splits at every separator and minds no quotes. None for a comment.
Cells rough_cells(std::string line) {
  std::erase(line, '"');
  if (trim(line).starts_with('#')) return {};
  std::ranges::replace_if(line, [](char c) { return c == ';' || c == '\t'; }, ',');
  Cells cells;
  for (const std::string_view cell : split(line, ',')) {
    if (!cell.empty()) cells.emplace_back(cell);
  }
  return cells;
}

bool looks_like_name(std::string_view cell) {
  constexpr std::array missing_values = {"na", "n/a", "null", "none"};
  if (cell.empty() || cell.starts_with("\u2212") || cell.starts_with("\u00A0")) return false;
  const auto first = static_cast<unsigned char>(cell.front());
  return (std::isalpha(first) != 0 || first == '_' || first >= 0x80) &&
         std::ranges::none_of(missing_values, [&](auto word) { return equal_ignoring_case(cell, word); });
}

}  // namespace

void skip_to_header(CsvReader& csv, const std::function<bool(std::string_view)>& is_known) {
  // `m[0,1]` has been split.
  const auto is_heading = [&](const std::string& cell) {
    return is_known(trim(cell.substr(0, cell.find('['))));
  };
  const std::deque<std::string>& lines = csv.look_ahead(most_lines_above);
  std::optional<std::size_t> header;
  bool is_certain = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Cells cells = rough_cells(lines[i]);
    const bool has_number = std::ranges::any_of(cells, is_number_cell);
    if (has_number && is_certain) break;
    if (std::ranges::any_of(cells, is_heading)) {
      // With a number it may be a note, `mass,5`, or a header with numbered columns.
      if (!has_number || !header) header = i;
      is_certain = !has_number;
    } else if (cells.size() > (header ? 0 : 1) && std::ranges::all_of(cells, is_number_cell)) {
      break;
    }
  }
  csv.skip_lines(header.value_or(0));
}

void skip_to_table_header(CsvReader& csv) {
  const std::deque<std::string>& lines = csv.look_ahead(most_lines_above);
  std::size_t header = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Cells cells = rough_cells(lines[i]);
    if (cells.empty()) continue;
    if (!looks_like_name(cells.front()) || is_number_cell(split(cells.front(), ' ').front())) break;
    if (is_table_header(cells)) header = i;
  }
  csv.skip_lines(header);
}

bool is_table_header(const Cells& cells) {
  return looks_like_name(cells.front()) && std::ranges::none_of(cells, is_number_cell);
}

}  // namespace kernelc::cli
