#include "study/files/csv_header.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "study/files/csv_numbers.hpp"
#include "study/text/characters.hpp"

namespace kernelc::study {
namespace {

using Cells = std::vector<std::string>;

constexpr std::size_t most_lines_above = 100;

/// A title follows no rules, so this splits at every separator and minds no quotes. None for a comment or a
/// blank row.
Cells rough_cells(std::string line) {
  std::erase(line, '"');
  std::ranges::replace_if(line, [](char c) { return c == ';' || c == '\t'; }, ',');
  line.erase(line.find_last_not_of(", ") + 1);
  if (line.empty() || trim(line).starts_with('#')) return {};
  const std::vector<std::string_view> cells = split(line, ',');
  return {cells.begin(), cells.end()};
}

/// The known names in a row, in lower case, with the first cell of each.
std::map<std::string, std::size_t> headings_in(const Cells& cells,
                                               const std::function<bool(std::string_view)>& is_known) {
  std::map<std::string, std::size_t> headings;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    // `m[0,1]` has been split.
    std::string name(trim(std::string_view(cells[i]).substr(0, cells[i].find('['))));
    if (!is_known(name)) continue;
    for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    headings.emplace(name, i);
  }
  return headings;
}

bool looks_like_name(std::string_view cell) {
  constexpr std::array missing_values = {"na", "n/a", "null", "none"};
  constexpr std::array signs = {"\u2212", "\u2013", "\u2014", "\u00A0"};
  if (cell.empty() || std::ranges::any_of(signs, [&](auto sign) { return cell.starts_with(sign); }))
    return false;
  const auto first = static_cast<unsigned char>(cell.front());
  return (std::isalpha(first) != 0 || first == '_' || first >= 0x80) &&
         std::ranges::none_of(missing_values, [&](auto word) { return equal_ignoring_case(cell, word); });
}

}  // namespace

// A title may mention inputs too. A row of units may seem to, but will not have all the header's.
void skip_to_header(CsvReader& csv, const std::function<bool(std::string_view)>& is_known) {
  const std::deque<std::string>& lines = csv.look_ahead(most_lines_above);
  std::size_t header = 0;
  std::map<std::string, std::size_t> headings;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Cells cells = rough_cells(lines[i]);
    const auto heads_number = [&](const auto& heading) {
      return heading.second < cells.size() && is_number_cell(cells[heading.second]);
    };
    const bool is_all_numbers = cells.size() > 1 && std::ranges::all_of(cells, is_number_cell);
    if (is_all_numbers || std::ranges::any_of(headings, heads_number)) break;
    std::map<std::string, std::size_t> found = headings_in(cells, is_known);
    if (found.empty()) continue;
    if (!std::ranges::all_of(headings, [&](const auto& heading) { return found.contains(heading.first); }))
      break;
    header = i;
    headings = std::move(found);
  }
  csv.skip_lines(header);
}

// A row of words that is as wide as the one before it may be data that are missing.
void skip_to_table_header(CsvReader& csv) {
  const std::deque<std::string>& lines = csv.look_ahead(most_lines_above);
  std::size_t header = 0;
  std::size_t width_above = 0;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const Cells cells = rough_cells(lines[i]);
    if (cells.empty()) continue;
    if (!looks_like_name(cells.front()) || is_number_cell(split(cells.front(), ' ').front())) break;
    if (!is_table_header(cells)) continue;
    if (cells.size() <= width_above) break;
    header = i;
    width_above = cells.size();
  }
  csv.skip_lines(header);
}

bool is_table_header(const Cells& cells) {
  return looks_like_name(cells.front()) && std::ranges::none_of(cells, is_number_cell);
}

}  // namespace kernelc::study
