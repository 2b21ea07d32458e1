#pragma once

#include "study/statistics/row_statistics.hpp"

namespace kernelc::study {

/// A line for each of a few rows, with the mean and sd of the elements at `places`. A table that would be too
/// wide is continued below.
[[nodiscard]] std::string render_row_table(const RowStatistics& rows, std::span<const Column> columns,
                                           std::span<const ElementPlace> places);

}  // namespace kernelc::study
