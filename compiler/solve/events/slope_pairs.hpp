#pragma once

#include "compiler/solve/workspace.hpp"

/// A condition such as `x' < y'` has the errors of both slopes, so the band of either is too narrow for it.
namespace kernelc::solve {

/// Whether more than one element of the slope is read.
[[nodiscard]] bool compares_slopes(const Ode& ode);

/// The slope as it is seen has moved from `before` to `after`, which may have taken event functions past
/// their roots. Gives 1 for each element that is read by one whose value at `end` is within the sum of the
/// bands' effects on it, and otherwise 0.
[[nodiscard]] Tensor find_doubtful_slopes(Workspace& work, const Point& end, const Tensor& band,
                                          const Tensor& before, const Tensor& after);

}  // namespace kernelc::solve
