#pragma once

#include "cli/commands/commands.hpp"
#include "study/files/file_uses.hpp"

namespace kernelc::cli {

/// The files that a run's options name. Throws `Error` if the run would write over one that it needs.
[[nodiscard]] FileUses files_named_by(const RunCommand& command);

/// Adds those that only the model tells of: its imports, and what goes in a folder of results.
void add_files_of_model(FileUses& files, const RunCommand& command, const Model& model,
                        std::span<const Column> columns);

}  // namespace kernelc::cli
