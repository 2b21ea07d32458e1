#pragma once

#include "tests/support/two_way_case.hpp"

/// Saved values, roots, peaks and their derivatives where an interpolant is hardest to get right. Each answer
/// is a closed form.
namespace kernelc::testing {

/// An oscillator at a tolerance of 1e-12.
[[nodiscard]] TwoWayCase tight_tolerance_case(const std::string& method);

/// Under rodas4, a state that follows a sine at rates of 1e6 and more, in steps that can span its periods.
[[nodiscard]] TwoWayCase very_stiff_case(bool is_linear);

}  // namespace kernelc::testing
