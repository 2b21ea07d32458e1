#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <vector>

#include "cli/inputs/given_input.hpp"
#include "cli/inputs/setting.hpp"
#include "cli/inputs/sweep.hpp"

namespace kernelc::cli {

/// What the user said of the inputs, each kind in the order given.
struct InputOptions {
  std::vector<std::filesystem::path> files;
  std::vector<Setting> settings;
  std::vector<Sweep> sweeps;
  std::optional<std::int64_t> samples;
};

/// The inputs of a run, each input of the model at most once.
struct Batch {
  std::vector<GivenInput> given;
  std::vector<GivenInput> swept;        ///< each with a sample axis and its full shape
  std::optional<std::int64_t> samples;  ///< unset: the per-sample inputs decide
};

/// Reads the files, settles which source wins for each input, and lays the sweeps out as a grid.
/// The batch points into `model`.
[[nodiscard]] Batch assemble_batch(const InputOptions& options, const Description& model, const Warn& warn);

}  // namespace kernelc::cli
