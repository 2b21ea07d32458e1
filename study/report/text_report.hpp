#pragma once

#include <string>

#include "study/report/report.hpp"

namespace kernelc::study {

/// The elements that the summary must describe.
[[nodiscard]] std::vector<ElementPlace> places_in_text(std::span<const Column> columns);

/// The run for a person to read: the values of a single sample, or else a table of statistics.
[[nodiscard]] std::string render_text(const Report& report);

}  // namespace kernelc::study
