#pragma once

#include <string>

#include "cli/report/report.hpp"

namespace kernelc::cli {

/// The elements that the digest must describe.
[[nodiscard]] std::vector<ElementPlace> places_in_summary(std::span<const Column> columns);

/// The run for a person to read: the values of a single sample, or else a table of statistics.
[[nodiscard]] std::string render_summary(const Report& report);

}  // namespace kernelc::cli
