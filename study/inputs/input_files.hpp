#pragma once

#include <filesystem>

#include "study/inputs/given_input.hpp"

namespace kernelc::study {

/// What `--in` reads: a .npz, a folder of results, or else CSV.
[[nodiscard]] std::vector<GivenInput> read_input_file(const std::filesystem::path& path,
                                                      const Description& model, const Warn& warn);

/// The files that `read_input_file` looks at in a folder.
[[nodiscard]] std::vector<std::filesystem::path> arrays_in_folder(const std::filesystem::path& folder);

}  // namespace kernelc::study
