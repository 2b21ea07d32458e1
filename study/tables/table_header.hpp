#pragma once

#include "module/description.hpp"
#include "study/tables/csv_preview.hpp"

namespace kernelc::study {

/// For a file that is the value of one input, whatever its columns are called. Its header, which it may lack,
/// is the last row of names above the numbers. A column of row names, as pandas and R write one, is not among
/// the layout's `number_columns`. Without an `input`, it only finds the header.
[[nodiscard]] CsvLayout find_table_layout(const CsvPreview& preview, const InputInfo* input);

}  // namespace kernelc::study
