#pragma once

#include "compiler/solve/workspace.hpp"

/// A condition such as `x' < y'` has the errors of both slopes, so the band of either is too narrow for it.
namespace kernelc::solve {

/// Whether more than one element of the slope is read.
[[nodiscard]] bool compares_slopes(const Ode& ode);

/// Gives 1 for each element of the slope that an event function reads with others, if that is too near 0 at
/// `end` for the sum of their bands; and otherwise 0. The slope as it is seen moves from `before` to `after`.
[[nodiscard]] Tensor find_doubtful_slopes(Workspace& work, const Point& end, const Tensor& band,
                                          const Tensor& before, const Tensor& after);

}  // namespace kernelc::solve
