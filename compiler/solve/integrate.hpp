#pragma once

#include "compiler/solve/ode.hpp"

namespace kernelc::solve {

/// Where a sample got to.
struct Outcome {
  Value t;
  Tensor y;
  Value accepted;
  Value rejected;
  Value status;
};

/// Lowers the whole solve: the checks of the start, then the `steps` loop with one attempt in each turn.
/// A fault that `flow` already holds fails the sample before its first step.
[[nodiscard]] Outcome integrate(Ode& ode, lower::Lowering& lowering, lower::Flow& flow, const Keys& keys,
                                const Tensor& y0);

}  // namespace kernelc::solve
