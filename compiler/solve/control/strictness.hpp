#pragma once

#include "compiler/solve/control/tolerances.hpp"

namespace kernelc::solve {

/// The most that rounding in the equations may move an element in a step, in units of its tolerance.
[[nodiscard]] Term rounding_in_step(Workspace& work, Tolerances& tolerances, Step& step, Term t,
                                    const Tensor& y, Term t_next);

/// The part of its tolerances that a step may use on the way to a steady state. Motion that is smaller than
/// the tolerances decides where a sample ends: a stiff method would damp it, and so come to rest on an
/// unstable point, or inside a small oscillation. So the error must be small beside the step's own motion
/// too.
[[nodiscard]] Term strictness_near_rest(Workspace& work, Tolerances& tolerances, Step& step, Term t,
                                        const Tensor& y, Term t_next);

}  // namespace kernelc::solve
