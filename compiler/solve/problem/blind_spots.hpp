#pragma once

#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

/// Warns of what the solver would get wrong in this model without noticing.
void warn_of_blind_spots(const Ode& ode, lower::Lowering& lowering, const Tensor& y0,
                         dsl::Diagnostics& diagnostics);

}  // namespace kernelc::solve
