#pragma once

#include <set>

#include "study/study.hpp"

namespace kernelc::study {

/// The run that a study describes, with its paths taken from the study's folder. The keys in
/// `on_command_line` are checked and then left out, except that inputs are overruled one by one, later.
/// Throws `Error` with the line.
[[nodiscard]] Study read_study(const std::filesystem::path& file,
                               const std::set<std::string>& on_command_line);

}  // namespace kernelc::study
