#pragma once

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

/// Reactions, and each clause of a `when`.
[[nodiscard]] TwoWayCase network_with_queue();

}  // namespace kernelc::testing
