#include "study/files/csv_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "study/text/characters.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

constexpr std::string_view all_separators = ",;\t";
constexpr std::string_view blanks = " \t";

// Spreadsheets write `,,` for a row with nothing in it.
bool is_blank(std::string_view line) { return line.find_first_not_of(" ,;\t") == std::string_view::npos; }

bool starts_with_spreadsheet_error(std::string_view line) {
  constexpr std::array errors = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::any_of(errors, [&](const char* error) { return line.starts_with(error); });
}

bool are_commas_in_numbers(std::string_view line) {
  const auto is_digit = [&](std::size_t i) { return i < line.size() && line[i] >= '0' && line[i] <= '9'; };
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == ',' && !(is_digit(i - 1) && is_digit(i + 1))) return false;
  }
  return true;
}

}  // namespace

bool CsvReader::next_row() {
  while (lines_.next(line_)) {
    row_line_ = lines_.line_number();
    if (is_blank(line_) || is_comment()) continue;
    if (layout_ == Layout::table) line_.erase(line_.find_last_not_of(" ,;\t") + 1);
    if (width_ == 0) separators_ = detect_separators();
    split_row();
    const bool all_empty = std::ranges::all_of(cells_, &std::string::empty);
    // Alone on a line, `""` is how a missing value is written.
    if (all_empty && cells_.size() > 1) continue;
    check_width();
    return true;
  }
  return false;
}

void CsvReader::pass_header() {
  if (separators_ == blanks) width_ = 0;
}

void CsvReader::skip_lines(std::size_t count) {
  while (count-- > 0) lines_.next(line_);
}

// Taking a row for a comment would silently drop a sample.
bool CsvReader::is_comment() const {
  const std::string_view line = trim(line_);
  if (!line.starts_with('#') || starts_with_spreadsheet_error(line)) return false;
  const bool numbered = line.size() > 1 && std::isdigit(static_cast<unsigned char>(line[1])) != 0;
  const auto cells = 1 + std::ranges::count_if(line, [&](char c) { return is_separator(c); });
  if (numbered && width_ > 1 && std::cmp_equal(cells, width_)) {
    fail(0, "this may be a comment or a row; put a space after the `#` of a comment, or quote the cell");
  }
  return true;
}

std::string_view CsvReader::detect_separators() const {
  const std::string_view line = trim(line_);
  std::string_view found;
  bool has_space = false;
  const bool has_decimal_commas =
      line.find_first_of(";\t") != std::string_view::npos && are_commas_in_numbers(line);
  char closer = 0;  // of the quotes or brackets that we are in
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char c = line[i];
    if (closer != 0) {
      if (c == closer) closer = 0;
    } else if (c == '"' || c == '[') {
      closer = c == '[' ? ']' : '"';
    } else if (c == ' ') {
      has_space = true;
    } else if (const std::size_t kind = all_separators.find(c); kind != std::string_view::npos) {
      const auto is_punctuation = [](char neighbour) { return neighbour == ',' || neighbour == ';'; };
      const bool padding = c == '\t' && (is_punctuation(trim(line.substr(0, i)).back()) ||
                                         is_punctuation(trim(line.substr(i)).front()));
      if (padding || (has_decimal_commas && c == ',')) continue;
      if (!found.empty() && found.front() != c) {
        fail(
            "the first row has more than one of comma, semicolon and tab, so the separator is unclear; "
            "write decimal points, and quote names that hold a separator");
      }
      found = all_separators.substr(kind, 1);
    }
  }
  if (found.empty() && has_space && layout_ == Layout::table) return blanks;
  // With one column, any separator further down makes a ragged row.
  return found.empty() ? all_separators.substr(0, 2) : found;
}

// A run of blanks is one separator, but each tab of a tab-separated file is one.
bool CsvReader::is_padding(char c) const {
  return (c == ' ' || c == '\t') && (separators_ == blanks || !is_separator(c));
}

void CsvReader::split_row() {
  cells_.clear();
  for (std::size_t position = 0; position <= line_.size(); ++position) {
    while (is_padding(line_[position])) ++position;
    std::string& cell = cells_.emplace_back();
    position =
        line_[position] == '"' ? read_quoted_cell(position + 1, cell) : read_plain_cell(position, cell);
  }
}

std::size_t CsvReader::read_plain_cell(std::size_t start, std::string& cell) const {
  std::size_t end = start;
  for (; end < line_.size() && !is_separator(line_[end]); ++end) {
    // People head a column `m[0,1]` without quoting it.
    if (width_ != 0 || line_[end] != '[') continue;
    const std::size_t close = line_.find_first_not_of("0123456789, ", end + 1);
    if (close != std::string::npos && line_[close] == ']') end = close;
  }
  cell = trim(std::string_view(line_).substr(start, end - start));
  return end;
}

std::size_t CsvReader::read_quoted_cell(std::size_t start, std::string& cell) {
  const std::size_t column = cells_.size() - 1;
  std::size_t position = start;
  while (true) {
    const std::size_t quote = line_.find('"', position);
    cell.append(line_, position, quote - position);
    if (quote == std::string::npos) {
      if (!lines_.next(line_)) fail(column, "the quote is never closed");
      cell += '\n';
      position = 0;
    } else if (line_[quote + 1] == '"') {
      cell += '"';
      position = quote + 2;
    } else {
      cell = std::string(trim(cell));
      std::string rest;
      const std::size_t end = read_plain_cell(quote + 1, rest);
      if (!rest.empty()) fail(column, fmt::format("{} follows the closing quote", cite(rest)));
      return end;
    }
  }
}

bool CsvReader::is_separator(char c) const { return std::ranges::find(separators_, c) != separators_.end(); }

void CsvReader::check_width() {
  if (width_ == 0) width_ = cells_.size();
  if (cells_.size() == width_) return;
  const bool commas_separate = is_separator(',');
  fail(std::min(cells_.size(), width_),
       fmt::format("this row has {} but the first has {}{}",
                   count_of(static_cast<std::int64_t>(cells_.size()), "cell"), width_,
                   commas_separate && cells_.size() > width_
                       ? "; a decimal comma needs quotes, or semicolons between the cells"
                       : ""));
}

void CsvReader::fail(std::string_view cause) const {
  throw Error(fmt::format("{}, line {}: {}", lines_.path().string(), row_line_, cause));
}

void CsvReader::fail(std::size_t column, std::string_view cause) const {
  throw Error(fmt::format("{}, {}: {}", path().string(), place(column), cause));
}

std::string CsvReader::place(std::size_t column) const {
  return fmt::format("line {}, column {}", row_line_, column + 1);
}

}  // namespace kernelc::study
