#pragma once

#include "compiler/lower/lowering.hpp"

namespace kernelc::solve {

/// Gets a model ready for a gradient, before any input is read. Throws `Error` for what has no gradient.
///
/// One by a few numbers has a tangent for each. Any other has an adjoint, which is that of the steps as they
/// were taken, and steps that suit the states may be far too long for it, as at an equilibrium. So the solver
/// holds the derivatives in the directions of `gradient::Probes` to the tolerances, as it would those of a
/// `diff`.
void plan_gradient(lower::Lowering& lowering, const dsl::Model& model, const GradientPlan& plan);

}  // namespace kernelc::solve
