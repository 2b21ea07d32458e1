#pragma once

#include <functional>
#include <string_view>

#include "study/files/csv_reader.hpp"

namespace kernelc::study {

// Each of these passes over a title, or whatever else stands above a file's header. Call one before any row
// is read.

/// The header is the first row with a cell for which `is_known` holds, unless a later one above the data has
/// all of those names too.
void skip_to_header(CsvReader& csv, const std::function<bool(std::string_view)>& is_known);
/// A table's header, which it may lack, is a row of names that is wider than any title above it.
void skip_to_table_header(CsvReader& csv);

/// Stricter than "not numbers": a mistyped or missing first value must not pass for a header.
[[nodiscard]] bool is_table_header(const std::vector<std::string>& cells);

}  // namespace kernelc::study
