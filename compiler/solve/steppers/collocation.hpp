#pragma once

#include "compiler/solve/linear/iteration_matrix.hpp"
#include "compiler/solve/steppers/interpolant.hpp"

namespace kernelc::solve {

/// The error of an interpolant of a Rosenbrock step, from its defect at one point near the middle. `matrix`
/// is the step's own, M - h gamma J.
[[nodiscard]] Tensor estimate_error(const Interpolant& path, IterationMatrix& matrix);

/// Those inside a step.
[[nodiscard]] inline std::size_t collocation_nodes(const dsl::Tableau& method) {
  return std::max(method.solution.order, 2);
}

/// Makes an interpolant of a Rosenbrock step good for stiff states too. Their values between the ends follow
/// from the equations more than from the stages, and dense weights alone leave them orders behind.
///
/// Each sweep is an iteration of Newton's method on the collocation equations at a few points inside the
/// step, with that `matrix`. It gains an order, up to the method's. The result goes
/// through those points and the step's ends, and has an `error`.
[[nodiscard]] Interpolant refine_by_collocation(const Interpolant& guess, int sweeps,
                                                IterationMatrix& matrix);

}  // namespace kernelc::solve
