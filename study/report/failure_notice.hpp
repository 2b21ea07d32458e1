#pragma once

#include <string>

#include "study/report/report.hpp"

namespace kernelc::study {

/// How many samples failed in each way, why the first did, what to try, and the commands that replay the
/// first few. Has no final line break.
[[nodiscard]] std::string render_failure_notice(const Report& report);

}  // namespace kernelc::study
