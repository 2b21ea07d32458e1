#pragma once

#include "runtime/model.hpp"
#include "study/inputs/ensemble.hpp"

namespace kernelc::study {

/// How a run was asked for, and where it ran.
struct RunOrigin {
  std::filesystem::path file;
  std::string name;  ///< empty unless it was chosen
  const Model& model;
  const Ensemble& ensemble;
  const RunRequest& request;
  Device device;
};

/// The command that runs one row alone, to the same bits. It spells out that row's inputs.
[[nodiscard]] std::string replay_command(const RunOrigin& run, std::int64_t row);

}  // namespace kernelc::study
