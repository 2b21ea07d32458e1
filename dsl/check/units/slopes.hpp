#pragma once

#include "dsl/check/reporter.hpp"
#include "dsl/program.hpp"

/// The rules for `x'` in an expression that need the whole of a model, which has no other error.
namespace kernelc::dsl {

/// Puts each top-level statement of the equations after those that give the slopes that it reads. Reports a
/// cycle.
void order_equations(Model& model, Reporter& report);

/// An action sees the slopes as they are when its block starts. This reports one that is read where an
/// assignment may have changed it.
void check_slopes_in_actions(const Model& model, Reporter& report);

}  // namespace kernelc::dsl
