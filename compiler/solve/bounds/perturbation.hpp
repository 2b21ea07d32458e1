#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// For each element of f(t, y), how much rounding can change it between one point and another close by. This
/// is a running error bound (Higham, Accuracy and Stability of Numerical Algorithms, section 3.3).
[[nodiscard]] Tensor rounding_error_of_slope(Workspace& work, Term t, const Tensor& y);

/// Likewise, if each element of the state may be off by `errors`.
[[nodiscard]] Tensor error_of_slope(Workspace& work, Term t, const Tensor& y, const Tensor& errors);

/// Whether f is linear in the state, with coefficients that change only at instants.
[[nodiscard]] bool has_constant_jacobian(Workspace& work, const Tensor& example);

/// Whether a value takes in all that `varies` with coefficients that do not.
[[nodiscard]] bool is_linear_in(const ir::Function& function, const ir::Dataflow& flow, Value value,
                                const ir::ValueMap<bool>& varies);

/// The change in f as the state moves along `vector`, to first order.
[[nodiscard]] Tensor jacobian_times(Workspace& work, Term t, const Tensor& y, const Tensor& vector);

}  // namespace kernelc::solve
