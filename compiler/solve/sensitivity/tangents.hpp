#pragma once

#include "compiler/solve/workspace.hpp"

/// `diff` differentiates the whole solver in forward mode, with the times that the solver chooses held still.
/// These put back the movement of the times that the model chooses, and cost nothing without a `diff`.
namespace kernelc::solve {

[[nodiscard]] inline bool has_derivatives(const Workspace& work) { return work.lowering.has_derivatives(); }

/// 0, with the derivatives of `value`.
[[nodiscard]] Term drift(const Workspace& work, Term value);

/// `y` after a time that is 0, but may have derivatives.
[[nodiscard]] Tensor drifted(Workspace& work, const Tensor& y, const Tensor& slope, Term time);

/// Of the input that a direction is of. If that is 0, nothing tells its unit, and this is 1.
[[nodiscard]] Term size_of_input(Workspace& work, Value direction);

/// With so few, the code for each direction keeps its values in registers, and compiles soon enough.
inline constexpr std::int64_t most_unrolled_directions = 7;

void for_each_derivative(Workspace& work, const std::vector<Tensor>& vectors,
                         const std::function<void(const std::vector<Tensor>&, Value direction)>& action);

using VectorNorm = std::function<Term(const std::vector<Tensor>&, std::optional<Value> direction)>;

/// The largest `norm` of the vectors and of their derivatives in each direction. It has no derivative itself.
[[nodiscard]] Term largest_with_derivatives(Workspace& work, const std::vector<Tensor>& vectors,
                                            const VectorNorm& norm);

/// Whether in any direction the span changes without the grid of fixed steps stretching with it.
[[nodiscard]] Term slips_on_grid(Workspace& work);

}  // namespace kernelc::solve
