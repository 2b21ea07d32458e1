#pragma once

#include "compiler/lower/lowering.hpp"

namespace kernelc::solve {

/// Gets a model ready for reverse mode, before any input is read. Throws `Error` for what has no gradient.
///
/// The adjoint is that of the steps as they were taken, and steps that suit the states may be far too long
/// for it, as at an equilibrium. So the solver holds the derivatives in the directions of
/// `gradient::Probes` to the tolerances, as it would those of a `diff`.
void plan_adjoint(lower::Lowering& lowering, const dsl::Model& model, const GradientPlan& plan);

}  // namespace kernelc::solve
