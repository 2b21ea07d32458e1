#pragma once

#include <string>

#include "study/report/report.hpp"

namespace kernelc::study {

/// The elements that the summary must describe.
[[nodiscard]] std::vector<ElementPlace> places_in_json(std::span<const Column> columns);

/// One JSON object and a line break. Numbers that are not finite become null.
[[nodiscard]] std::string render_json(const Report& report);

/// The value of its key `stats`.
[[nodiscard]] std::string render_json_statistics(const Summary& summary);

}  // namespace kernelc::study
