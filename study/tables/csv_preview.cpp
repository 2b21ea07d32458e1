#include "study/tables/csv_preview.hpp"

#include <algorithm>

#include "study/tables/cells.hpp"
#include "study/tables/units.hpp"
#include "study/text/characters.hpp"

namespace kernelc::study {
namespace {

constexpr std::string_view separators_and_spaces = " ,;\t";

/// Whether the cell goes on with a heading that was split too eagerly.
bool continues(std::string_view heading, std::string_view cell, char separator) {
  constexpr std::size_t longest_joined = 200;
  if (heading.size() > longest_joined) return false;
  const auto is_open = [&](char opener, char closer) {
    return std::ranges::count(heading, opener) > std::ranges::count(heading, closer);
  };
  if (separator == CsvSplitter::blanks)
    return is_open('[', ']') || is_open('(', ')') || cell.find_first_of("([") == 0;
  const std::size_t after_index = cell.find_first_not_of("0123456789");
  return separator == ',' && is_open('[', ']') && !cell.empty() && after_index > 0 &&
         (after_index == std::string_view::npos || cell[after_index] == ']') &&
         heading.find_first_not_of("0123456789, ", heading.rfind('[') + 1) == std::string_view::npos;
}

}  // namespace

bool is_blank_line(std::string_view line) {
  return line.find_first_not_of(separators_and_spaces) == std::string_view::npos;
}

bool is_comment_line(std::string_view line) {
  line = trim(line);
  return line.starts_with('#') &&
         !stands_for_missing(line.substr(0, line.find_first_of(separators_and_spaces)));
}

std::string_view without_last_separators(std::string_view line) {
  return line.substr(0, line.find_last_not_of(separators_and_spaces) + 1);
}

std::size_t PreviewRow::count_numbers() const { return std::ranges::count_if(cells, is_number_cell); }

void CsvPreview::allow_percent_comments() {
  std::size_t count = 0;
  while (count < size() && lines_[count].starts_with('%')) ++count;
  if (count == 0) return;
  const PreviewRow first = numbers(next_row(count));
  if (!first.cells.empty() && first.count_numbers() == first.cells.size()) percent_lines_ = count;
}

std::size_t CsvPreview::next_row(std::size_t line) const {
  const auto is_empty = [&] {
    // Alone on a line, `""` is how a missing value is written.
    const bool has_empty_cells = lines_[line].find_first_not_of("\" ,;\t") == std::string::npos &&
                                 std::ranges::count(lines_[line], '"') > 2;
    return has_empty_cells || is_blank_line(lines_[line]) || is_comment(line);
  };
  while (line < size() && is_empty()) ++line;
  return std::min(line, size());
}

bool CsvPreview::is_ruled(std::size_t line) const {
  if (line >= size()) return false;
  const std::string_view text = trim(lines_[line]);
  return text.find_first_not_of("-=*_+\" ,;\t") == std::string_view::npos &&
         text.find_first_of("-=*_") != std::string_view::npos && !stands_for_missing(text);
}

PreviewRow CsvPreview::row(std::size_t line, char separator) const {
  PreviewRow row{{}, line, line + 1, separator};
  if (line >= size()) return row;
  std::string_view text = lines_[line];
  if (is_comment(line))
    text.remove_prefix(std::min(text.find_first_not_of("#%", text.find_first_of("#%")), text.size()));
  CsvSplitter splitter(separator);
  CsvSplitter::Outcome outcome = splitter.split(is_table_ ? without_last_separators(text) : text);
  std::size_t end = line + 1;
  while (outcome == CsvSplitter::Outcome::in_quotes && end < size()) outcome = splitter.split(lines_[end++]);
  if (outcome != CsvSplitter::Outcome::row) return row;
  row.end = end;
  for (const std::string& cell : splitter.cells()) row.cells.emplace_back(trim(cell));
  return row;
}

PreviewRow CsvPreview::headings(std::size_t line, char separator) const {
  PreviewRow header = row(line, separator);
  Cells joined;
  for (const std::string& cell : header.cells) {
    if (!joined.empty() && continues(joined.back(), cell, separator)) {
      joined.back() += separator + cell;
    } else {
      joined.push_back(cell);
    }
  }
  header.cells = std::move(joined);
  return header;
}

PreviewRow CsvPreview::numbers(std::size_t line) const {
  PreviewRow best = row(line, CsvSplitter::no_separator);
  double best_share = -1;
  for (const char separator : {';', ',', '\t', CsvSplitter::blanks}) {
    PreviewRow tried = row(line, separator);
    if (tried.cells.size() < 2) continue;
    const auto filled =
        std::ranges::count_if(tried.cells, [](const std::string& cell) { return !cell.empty(); });
    const double share =
        static_cast<double>(tried.count_numbers()) / static_cast<double>(std::max<std::ptrdiff_t>(filled, 1));
    if (share <= best_share) continue;
    best = std::move(tried);
    best_share = share;
    if (share == 1) break;
  }
  return best;
}

PreviewRow CsvPreview::words(std::size_t line) const {
  PreviewRow best = headings(line, CsvSplitter::no_separator);
  for (const char separator : {';', ',', '\t'}) {
    if (PreviewRow tried = headings(line, separator); tried.cells.size() > best.cells.size())
      best = std::move(tried);
  }
  return best.cells.empty() ? headings(line, CsvSplitter::blanks) : best;
}

// A first sample whose values are all missing must not pass for units.
bool CsvPreview::holds_units(std::size_t line, const CsvLayout& layout) const {
  const PreviewRow units = row(line, layout.separator);
  if (units.count_numbers() > 0) return false;
  const auto cell = [&](std::size_t column) {
    return column < units.cells.size() ? std::string_view(units.cells[column]) : "";
  };
  const auto is_unit_at = [&](std::size_t column) { return is_unit_cell(cell(column)); };
  const auto is_bare_at = [&](std::size_t column) { return cell(column).empty() || cell(column) == "-"; };
  if (!std::ranges::all_of(layout.number_columns,
                           [&](std::size_t column) { return is_unit_at(column) || is_bare_at(column); }))
    return false;
  if (std::ranges::any_of(layout.number_columns, is_unit_at)) return true;
  if (!std::ranges::all_of(layout.text_columns, is_bare_at)) return false;

  std::size_t below = next_row(units.end);
  if (is_ruled(below)) below = next_row(below + 1);
  const Cells values = row(below, layout.separator).cells;
  for (std::size_t column = 0; column < values.size(); ++column) {
    if (is_unit_at(column) && is_number_cell(values[column])) return true;
  }
  return false;
}

void CsvPreview::pass_under_header(CsvLayout& layout) const {
  for (std::size_t line = next_row(layout.first_line); line < size(); line = next_row(layout.first_line)) {
    if (!is_ruled(line)) {
      if (layout.units_line || !holds_units(line, layout)) return;
      layout.units_line = line;
    }
    layout.first_line = row(line, layout.separator).end;
  }
}

bool CsvPreview::has_row_names(const PreviewRow& header, const PreviewRow& first) const {
  return first.cells.size() == header.cells.size() + 1 && !first.cells.back().empty() &&
         lines_[header.line].starts_with('"') && lines_[first.line].starts_with('"');
}

bool CsvPreview::has_printed_index(const PreviewRow& header, const PreviewRow& first) const {
  if (first.separator != CsvSplitter::blanks || first.cells.size() != header.cells.size() + 1) return false;
  const Cells second = row(next_row(first.end), first.separator).cells;
  return lines_[header.line].starts_with(' ') && lines_[first.line].starts_with("0 ") && !second.empty() &&
         second[0] == "1";
}

}  // namespace kernelc::study
