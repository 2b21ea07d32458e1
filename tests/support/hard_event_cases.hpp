#pragma once

#include <vector>

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

/// Small problems with events, switches and saved values on which other solvers have gone wrong. Each answer
/// is a closed form.
[[nodiscard]] std::vector<TwoWayCase> hard_event_cases();

}  // namespace kernelc::testing
