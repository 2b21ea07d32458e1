#pragma once

#include <filesystem>

#include "study/inputs/table.hpp"

namespace kernelc::study {

/// Reads a file with a header, and a row for each sample. Each input that it names comes with its full shape,
/// from a column for each element or from one column that fills it.
[[nodiscard]] Table read_csv_inputs(const std::filesystem::path& path, const Description& model,
                                    const ColumnRules& rules, const Warn& warn);

/// Reads a whole file as the value of one input, passing over a header if there is one. A single row or
/// column loses its axis of length 1 where the input's shape calls for that.
[[nodiscard]] StoredArray read_csv_table(const std::filesystem::path& path, const InputInfo& input);

}  // namespace kernelc::study
