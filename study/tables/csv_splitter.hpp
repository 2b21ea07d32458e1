#pragma once

#include <csv.h>

#include <string>
#include <string_view>
#include <vector>

namespace kernelc::study {

using Cells = std::vector<std::string>;

/// Splits lines into cells, with libcsv.
class CsvSplitter {
 public:
  /// Stands for any run of spaces and tabs.
  static constexpr char blanks = ' ';
  /// For a file of one column, whose cells may hold any separator.
  static constexpr char no_separator = '\0';

  enum class Outcome { row, in_quotes, text_after_quote };

  explicit CsvSplitter(char separator);
  CsvSplitter(const CsvSplitter&) = delete;
  CsvSplitter& operator=(const CsvSplitter&) = delete;
  ~CsvSplitter();

  /// Goes on with the row if the line before ended `in_quotes`. Nothing may follow `text_after_quote`.
  [[nodiscard]] Outcome split(std::string_view line);
  /// Those of the row, without their quotes and the padding around them.
  [[nodiscard]] Cells& cells() { return cells_; }
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// In a row that is unfinished, the column of the cell that is.
  [[nodiscard]] std::size_t column() const { return count_; }

 private:
  std::size_t feed(std::string_view text);
  void add_cell(const char* text, std::size_t size);

  csv_parser parser_{};
  char separator_;
  Cells cells_;
  std::size_t count_ = 0;
  bool has_row_ended_ = false;
};

}  // namespace kernelc::study
