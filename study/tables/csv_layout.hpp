#pragma once

#include <optional>
#include <vector>

#include "study/tables/csv_splitter.hpp"

namespace kernelc::study {

/// How the rows of a file are to be read, as its first lines show. Lines count from 0.
struct CsvLayout {
  Cells headings;  ///< none for a table that has no header
  std::size_t header_line = 0;
  std::optional<std::size_t> units_line;
  std::size_t first_line = 0;  ///< below the header and what belongs to it
  char separator = ',';
  std::size_t width = 0;
  /// The columns that must hold numbers, and those that are read as text.
  std::vector<std::size_t> number_columns;
  std::vector<std::size_t> text_columns;
  /// A table holds only numbers, so separators at the end of its rows mean nothing.
  bool is_table = false;
  /// The line above a table has one cell too few: it is a title, or the header of R's unquoted `write.table`.
  bool may_have_row_numbers = false;
};

}  // namespace kernelc::study
