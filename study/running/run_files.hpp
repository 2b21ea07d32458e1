#pragma once

#include "study/files/file_uses.hpp"
#include "study/study.hpp"

namespace kernelc::study {

/// The files that a run's options name. Throws `Error` if the run would write over one that it needs.
[[nodiscard]] FileUses files_named_by(const Study& study);

/// Adds those that only the model tells of: its imports, and what goes in a folder of results.
void add_files_of_model(FileUses& files, const Study& study, const Model& model,
                        std::span<const Column> columns);

}  // namespace kernelc::study
