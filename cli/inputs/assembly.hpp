#pragma once

#include <filesystem>
#include <optional>

#include "cli/inputs/batch.hpp"
#include "cli/inputs/setting.hpp"

namespace kernelc::cli {

/// What the user said of the inputs, each kind in the order given. A study's come first.
struct InputOptions {
  std::vector<std::filesystem::path> files;
  std::vector<Setting> settings;
  std::vector<Sweep> sweeps;
  std::optional<std::int64_t> samples;
  bool files_beat_study = false;  ///< as they do if the command line names them
};

/// Reads the files, settles which source wins for each input, and lays the sweeps out as a grid.
/// The batch points into `model`.
[[nodiscard]] Batch assemble_batch(InputOptions options, const Description& model, const Warn& warn);

}  // namespace kernelc::cli
