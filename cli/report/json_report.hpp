#pragma once

#include <string>

#include "cli/report/report.hpp"

namespace kernelc::cli {

/// The elements that the digest must describe.
[[nodiscard]] std::vector<ElementPlace> places_in_json(std::span<const Column> columns);

/// One JSON object and a line break. Numbers that are not finite become null.
[[nodiscard]] std::string render_json(const Report& report);

}  // namespace kernelc::cli
