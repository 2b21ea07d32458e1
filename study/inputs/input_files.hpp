#pragma once

#include <filesystem>

#include "study/inputs/table.hpp"

namespace kernelc::study {

/// What `--in` reads: a .npz, a folder of results, or else CSV.
[[nodiscard]] Table read_input_file(const std::filesystem::path& path, const Description& model,
                                    const ColumnRules& rules, const Warn& warn);

/// Reads a whole file as the value of one input, as `--set NAME=@FILE` does with any but a .npy.
[[nodiscard]] StoredArray read_table_file(const std::filesystem::path& path, const InputInfo& input);

/// The files that `read_input_file` looks at in a folder.
[[nodiscard]] std::vector<std::filesystem::path> arrays_in_folder(const std::filesystem::path& folder);

}  // namespace kernelc::study
