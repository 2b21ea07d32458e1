#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// The fastest rate at which the chosen elements could decay, grow or swing by themselves: the spectral
/// radius of their part of the Jacobian. It needs no size of theirs. Units that differ widely can only make
/// it too large.
[[nodiscard]] Term fastest_rate(Workspace& work, Term t, const Tensor& y,
                                const std::function<Term(Value position)>& is_chosen);

/// The part of the time in which a solution changes that one step can take within `rtol`.
[[nodiscard]] Term part_of_time_scale(const Ode& ode, Term rtol);

}  // namespace kernelc::solve
