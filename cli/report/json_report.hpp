#pragma once

#include <string>

#include "cli/report/report.hpp"

namespace kernelc::cli {

/// One JSON object and a line break. Numbers that are not finite become null.
[[nodiscard]] std::string render_json(const Report& report);

}  // namespace kernelc::cli
