#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// Whether steps of this size from (t, y) are held back by the explicit method's stability, more than by its
/// error.
[[nodiscard]] Term looks_stiff(Workspace& work, Term t, const Tensor& y, Term size);

}  // namespace kernelc::solve
