#pragma once

#include "study/sensitivity/indices.hpp"
#include "study/study.hpp"

namespace kernelc::study {

/// Sobol's indices of the results that the study keeps, or else of its states and outputs, from `n` groups of
/// samples. Its memory does not grow with `n`. Throws `Error` if a sample fails, or if nothing has indices.
[[nodiscard]] Sensitivity run_sensitivity(Study study, std::int64_t n, const Listener& listener);

}  // namespace kernelc::study
