#pragma once

#include <filesystem>
#include <optional>

#include "study/inputs/ensemble.hpp"
#include "study/inputs/setting.hpp"

namespace kernelc::study {

/// What the user said of the inputs, each kind in the order given. A study's come first.
struct InputOptions {
  std::vector<std::filesystem::path> files;
  std::optional<std::vector<GivenColumn>> table;  ///< in memory; it comes after the files
  ColumnRules rules;
  std::vector<Setting> settings;
  std::vector<Sweep> sweeps;
  std::optional<Sweep> times;
  std::optional<std::int64_t> samples;
  std::optional<std::int64_t> repeat;
  bool files_beat_study = false;  ///< as they do if the command line names them
};

/// Reads the files, settles which source wins for each input, and lays the sweeps out as a grid.
/// The ensemble points into `model`.
[[nodiscard]] Ensemble assemble_ensemble(InputOptions options, const Description& model, const Warn& warn);

}  // namespace kernelc::study
