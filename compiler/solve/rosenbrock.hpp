#pragma once

#include "compiler/ir/term.hpp"
#include "compiler/solve/ode.hpp"
#include "compiler/solve/step.hpp"

namespace kernelc::solve {

/// One linearly implicit step from `t` to `t_next`. `slope` is f(t, y).
[[nodiscard]] Step rosenbrock_step(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, ir::Term t,
                                   ir::Term t_next, const Tensor& y, const Tensor& slope);

}  // namespace kernelc::solve
