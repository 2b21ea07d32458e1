#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// For each element of f(t, y), how much rounding can change it between one point and another close by. This
/// is a running error bound (Higham, Accuracy and Stability of Numerical Algorithms, section 3.3).
[[nodiscard]] Tensor rounding_error_of_slope(Workspace& work, Term t, const Tensor& y);

}  // namespace kernelc::solve
