#pragma once

#include "study/files/line_reader.hpp"
#include "study/tables/csv_layout.hpp"
#include "study/tables/headings.hpp"

namespace kernelc::study {

/// For a file with a row for each sample. The header is the first row that has a known heading, unless a
/// later one above the data has all of those too. Only where there is none may it be a comment, or be aligned
/// by spaces. No line is consumed.
[[nodiscard]] CsvLayout find_header(LineReader& lines, const HeadingMatcher& matcher);

}  // namespace kernelc::study
