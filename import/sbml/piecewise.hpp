#pragma once

#include <span>

#include "import/sbml/formula.hpp"

namespace kernelc::sbml {

/// `pieces` has a value and then its condition, for each. The first that holds counts.
[[nodiscard]] Formula piecewise(std::span<const Formula> pieces, const Formula& otherwise);

}  // namespace kernelc::sbml
