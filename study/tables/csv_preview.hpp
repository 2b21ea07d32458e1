#pragma once

#include <deque>
#include <optional>

#include "study/tables/csv_layout.hpp"

namespace kernelc::study {

/// A header within the first 100 lines, what belongs under it, and a row.
inline constexpr std::size_t most_lines_above_data = 104;

/// Spreadsheets write `,,` for a row with nothing in it.
[[nodiscard]] bool is_blank_line(std::string_view line);
/// Starts with `#`, but not with `#N/A` or the like.
[[nodiscard]] bool is_comment_line(std::string_view line);
[[nodiscard]] std::string_view without_last_separators(std::string_view line);

/// A row among the first lines of a file. Its cells are trimmed.
struct PreviewRow {
  Cells cells;
  std::size_t line = 0;
  std::size_t end = 0;  ///< a quoted cell may span lines
  char separator = ',';

  [[nodiscard]] std::size_t count_numbers() const;
};

/// The first lines of a file, among which to look for its header.
class CsvPreview {
 public:
  CsvPreview(const std::deque<std::string>& lines, bool is_table) : lines_(lines), is_table_(is_table) {}

  /// Takes the lines that start with `%` for comments, as MATLAB does, if they are all that is above the
  /// numbers.
  void allow_percent_comments();
  [[nodiscard]] std::size_t percent_lines() const { return percent_lines_; }
  [[nodiscard]] bool is_comment(std::size_t line) const {
    return line < percent_lines_ || is_comment_line(lines_[line]);
  }

  [[nodiscard]] std::size_t size() const { return lines_.size(); }
  [[nodiscard]] const std::string& line(std::size_t line) const { return lines_[line]; }
  /// The first line from this one on that is not blank or a comment, or `size()`.
  [[nodiscard]] std::size_t next_row(std::size_t line) const;
  /// A row of `-`, `=` or `*`.
  [[nodiscard]] bool is_ruled(std::size_t line) const;

  /// No cells if its quotes make no sense so, or the line is past the last. A comment loses its mark.
  [[nodiscard]] PreviewRow row(std::size_t line, char separator) const;
  /// With `m[0,1]` in one piece, though people do not quote it, and `T (K)` too where blanks separate.
  [[nodiscard]] PreviewRow headings(std::size_t line, char separator) const;
  /// By the separator that leaves the greatest share of numbers.
  [[nodiscard]] PreviewRow numbers(std::size_t line) const;
  /// By the comma, semicolon or tab that gives the most cells.
  [[nodiscard]] PreviewRow words(std::size_t line) const;

  /// Whether the line holds the units of the layout's columns.
  [[nodiscard]] bool holds_units(std::size_t line, const CsvLayout& layout) const;
  /// Moves the layout's first line past ruled rows and a row of units.
  void pass_under_header(CsvLayout& layout) const;
  /// R's `write.table` starts each row with its name, and writes no heading for that.
  [[nodiscard]] bool has_row_names(const PreviewRow& header, const PreviewRow& first) const;
  /// Between spaces, all that shows pandas' index is an indented header, and rows that count from 0.
  [[nodiscard]] bool has_printed_index(const PreviewRow& header, const PreviewRow& first) const;

 private:
  const std::deque<std::string>& lines_;
  bool is_table_;
  std::size_t percent_lines_ = 0;
};

}  // namespace kernelc::study
