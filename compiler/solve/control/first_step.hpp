#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

/// A first step's size, from the slope at the start and one more inside the span. Always finite and positive.
/// The method is in Hairer, Norsett and Wanner, Solving Ordinary Differential Equations I, section II.4,
/// except where all that moves starts from 0.
[[nodiscard]] ir::Term estimate_first_step(Ode& ode, ir::Builder& build, lower::Tensors& tensors,
                                           const Keys& keys, ir::Term t0, const Tensor& atol, const Tensor& y,
                                           const Tensor& slope);

/// Whether an explicit method's error estimate on `y' = -y` passes through 0 at some size of step. Error
/// control stays below that size, but a step that was sized for another solution may land on it, and pass.
[[nodiscard]] bool has_blind_spot(const dsl::Tableau& method);

}  // namespace kernelc::solve
