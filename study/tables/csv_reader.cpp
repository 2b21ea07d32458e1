#include "study/tables/csv_reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/tables/cells.hpp"
#include "study/tables/csv_preview.hpp"
#include "study/text/characters.hpp"

namespace kernelc::study {

CsvReader::CsvReader(LineReader& lines, CsvLayout layout)
    : lines_(lines),
      layout_(std::move(layout)),
      splitter_(layout_.separator),
      cursor_{lines.path().string(), static_cast<std::int64_t>(layout_.header_line) + 1},
      least_width_(layout_.width) {
  while (least_width_ > 1 && layout_.headings.size() == layout_.width &&
         layout_.headings[least_width_ - 1].empty())
    --least_width_;
  for (std::size_t line = 0; line < layout_.first_line; ++line) lines_.next(line_);
}

bool CsvReader::next_row() {
  std::int64_t blank_line = 0;
  while (lines_.next(line_)) {
    cursor_.row = lines_.line_number();
    if (is_blank_line(line_)) {
      if (blank_line == 0 && (has_rows_ || !layout_.headings.empty())) blank_line = cursor_.row;
      continue;
    }
    if (is_comment_line(line_)) {
      refuse_row_as_comment();
      continue;
    }
    split_row();
    Cells& cells = splitter_.cells();
    // Alone on a line, `""` is how a missing value is written.
    if (cells.size() > 1 && std::ranges::all_of(cells, &std::string::empty)) continue;
    if (blank_line != 0 && least_width_ == 1) {
      cursor_.row = blank_line;
      cursor_.fail("the value is missing, as the row is blank in a file of one column; fill it or delete it");
    }
    fit_width(cells);
    cells_.swap(cells);
    return has_rows_ = true;
  }
  return false;
}

// Taking a row for a comment would silently drop a sample.
void CsvReader::refuse_row_as_comment() const {
  const std::string_view text = trim(line_).substr(1);
  if (text.empty() || text.front() == ' ' || (layout_.width == 1 && layout_.text_columns.empty())) return;
  CsvSplitter splitter(layout_.separator);
  if (splitter.split(text) != CsvSplitter::Outcome::row || splitter.cells().size() != layout_.width) return;
  const auto has_number = [&](std::size_t column) { return is_number_cell(splitter.cells()[column]); };
  // A sample's own rows may have gaps.
  const auto has_value = [&](std::size_t column) {
    return has_number(column) || stands_for_missing(trim(splitter.cells()[column]));
  };
  const std::vector<std::size_t>& columns = layout_.number_columns;
  if (std::ranges::all_of(columns, has_value) &&
      (columns.empty() || std::ranges::any_of(columns, has_number)))
    cursor_.fail(0,
                 "this may be a comment or a row; put a space after the `#` of a comment, or quote the cell");
}

void CsvReader::split_row() {
  constexpr int most_lines_in_row = 1000;
  CsvSplitter::Outcome outcome = splitter_.split(layout_.is_table ? without_last_separators(line_) : line_);
  for (int count = 1; outcome == CsvSplitter::Outcome::in_quotes; ++count) {
    if (count == most_lines_in_row)
      cursor_.fail(splitter_.column(),
                   fmt::format("the quote is not closed within {}", count_of(count, "line")));
    if (!lines_.next(line_)) cursor_.fail(splitter_.column(), "the quote is never closed");
    outcome = splitter_.split(line_);
  }
  if (outcome == CsvSplitter::Outcome::text_after_quote)
    cursor_.fail(splitter_.column(),
                 "text follows the closing quote; within quotes, a quote is written twice");
}

void CsvReader::fit_width(Cells& cells) const {
  const std::size_t count = cells.size();
  if (count == layout_.width) return;
  const auto extra = std::span(cells).subspan(std::min(count, layout_.width));
  if (count >= least_width_ && std::ranges::all_of(extra, &std::string::empty))
    return cells.resize(layout_.width);
  std::string_view hint;
  if (layout_.separator == ',' && count > layout_.width)
    hint = "; a decimal comma needs quotes, or semicolons between the cells";
  if (layout_.separator == CsvSplitter::blanks)
    hint = "; where spaces separate the cells, none may be empty, and one with a space needs quotes";
  cursor_.fail(std::min(count, layout_.width),
               fmt::format("this row has {} but the first has {}{}", count_of(std::ssize(cells), "cell"),
                           layout_.width, hint));
}

}  // namespace kernelc::study
