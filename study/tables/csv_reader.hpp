#pragma once

#include "study/files/line_reader.hpp"
#include "study/tables/csv_layout.hpp"
#include "study/tables/cursor.hpp"

namespace kernelc::study {

/// Gives the rows of a file below its header, one at a time, passing over blank rows and `#` comments.
class CsvReader {
 public:
  /// The cursor starts at the header.
  CsvReader(LineReader& lines, CsvLayout layout);

  /// False when there are no more rows. Throws `Error` for one that is ragged or ambiguous.
  bool next_row();
  /// As many as the layout is wide. At the end, those of the last row.
  [[nodiscard]] const Cells& cells() const { return cells_; }
  [[nodiscard]] const Cursor& cursor() const { return cursor_; }
  /// A decimal comma is the very reason to separate by semicolons.
  [[nodiscard]] bool is_comma_decimal() const { return layout_.separator == ';'; }

 private:
  void refuse_row_as_comment() const;
  void split_row();
  void fit_width(Cells& cells) const;

  LineReader& lines_;
  CsvLayout layout_;
  CsvSplitter splitter_;
  Cursor cursor_;
  std::string line_;
  Cells cells_;
  std::size_t least_width_;  ///< without the columns at the end that have no heading
  bool has_rows_ = false;
};

}  // namespace kernelc::study
