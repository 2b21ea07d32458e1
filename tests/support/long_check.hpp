#pragma once

#include <cstdlib>

namespace kernelc::testing {

/// scripts/check-long runs what is too slow for CI. Each such test has a smaller one beside it.
inline bool is_long_check() { return std::getenv("KERNELC_TEST_LONG") != nullptr; }

}  // namespace kernelc::testing
