#pragma once

#include "compiler/lower/lowering.hpp"
#include "compiler/lower/tensor.hpp"

namespace kernelc::solve {

/// For code that is being captured. A value from outside it does not vary there.
[[nodiscard]] ir::Value derivative_inside(ir::Builder& build, std::int64_t direction, ir::Value value);

/// Lowers `body`, and works out the derivatives that it takes, so that none is left for a later pass. The
/// discontinuities that it marks stay marked.
[[nodiscard]] std::vector<lower::Tensor> with_derivatives_taken(
    lower::Lowering& lowering, const std::function<std::vector<lower::Tensor>()>& body);

}  // namespace kernelc::solve
