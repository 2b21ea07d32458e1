#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "study/files/line_reader.hpp"

namespace kernelc::study {

/// Splits a CSV file into rows of cells, one row at a time, passing over blank rows and `#` comments.
/// The first row decides the separator (comma, semicolon or tab) and how many cells every row has.
class CsvReader {
 public:
  /// A table holds only numbers, so spaces may separate its cells, and separators at a row's end mean
  /// nothing.
  enum class Layout { samples, table };

  explicit CsvReader(std::filesystem::path path, Layout layout = Layout::samples)
      : lines_(std::move(path)), layout_(layout) {}

  /// False when there are no more rows. Throws `Error` for one that is ragged or ambiguous.
  bool next_row();
  /// Without their quotes and padding.
  [[nodiscard]] const std::vector<std::string>& cells() const { return cells_; }

  /// Says that the first row was a header. Where spaces split it, they may be within its names, so the next
  /// row decides the separator and the width.
  void pass_header();
  /// Says that each row is one sample, so under a single name a comma can only be a decimal one.
  void expect_samples() {
    if (width_ == 1) separators_ = {};
  }
  /// Says that the first row was a title, and decides nothing.
  void pass_title() { width_ = 0; }

  [[nodiscard]] const std::deque<std::string>& look_ahead(std::size_t lines) {
    return lines_.look_ahead(lines);
  }
  void skip_lines(std::size_t count);

  [[nodiscard]] bool is_separator(char c) const;
  [[nodiscard]] const std::filesystem::path& path() const { return lines_.path(); }
  /// `line 3, column 2`, in the current row. Columns count from 0 here and from 1 in messages.
  [[nodiscard]] std::string place(std::size_t column) const;
  /// These throw `Error`, placed at the current row.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail(std::size_t column, std::string_view cause) const;

 private:
  [[nodiscard]] bool is_comment() const;
  [[nodiscard]] std::string_view detect_separators() const;
  [[nodiscard]] bool is_padding(char c) const;
  void split_row();
  [[nodiscard]] std::size_t read_plain_cell(std::size_t start, std::string& cell) const;
  [[nodiscard]] std::size_t read_quoted_cell(std::size_t start, std::string& cell);
  void check_width();

  LineReader lines_;
  Layout layout_;
  std::string line_;
  std::int64_t row_line_ = 0;  ///< where the row starts; a quoted cell may span lines
  std::vector<std::string> cells_;
  std::string_view separators_;
  std::size_t width_ = 0;  ///< 0 until the first row is read
};

}  // namespace kernelc::study
