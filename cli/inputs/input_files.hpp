#pragma once

#include <filesystem>

#include "cli/inputs/given_input.hpp"

namespace kernelc::cli {

/// What `--in` reads: a .npz, a folder of results, or else CSV.
[[nodiscard]] std::vector<GivenInput> read_input_file(const std::filesystem::path& path,
                                                      const Description& model, const Warn& warn);

}  // namespace kernelc::cli
