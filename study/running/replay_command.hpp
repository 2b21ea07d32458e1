#pragma once

#include "study/running/job.hpp"

namespace kernelc::study {

/// Whether the model and all that is too large to spell out lie in files.
[[nodiscard]] bool has_replay_command(const Job& job);

/// The command that runs one row alone, to the same bits. It spells out that row's inputs.
[[nodiscard]] std::string replay_command(const Job& job, Device device, std::int64_t row);

}  // namespace kernelc::study
