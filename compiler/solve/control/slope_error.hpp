#pragma once

#include "compiler/solve/control/tolerances.hpp"

namespace kernelc::solve {

/// Whether the steps must hold the error of an `x'` too: if a condition reads one, or under an explicit
/// method a peak.
[[nodiscard]] bool controls_slopes(const Ode& ode);

/// The equations magnify a fast state's error. Gives the factor, at least 1, by which the step's error must
/// be smaller for the slopes that are read to meet `rtol` too. It is limited, since a slope may tend to 0.
[[nodiscard]] Term magnification_in_slopes(Workspace& work, Tolerances& tolerances, Step& step, Term t,
                                           const Tensor& y, Term t_next);

}  // namespace kernelc::solve
