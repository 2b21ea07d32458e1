#pragma once

#include <span>
#include <string>
#include <vector>

namespace kernelc::print {

/// Replaces each run of statements that repeat, but for their subscripts and their real constants, by a loop
/// over tables of those. The order of the work stays. Needs: no statement declares a variable for another.
[[nodiscard]] std::vector<std::string> with_loops(std::span<const std::string> statements);

}  // namespace kernelc::print
