#pragma once

#include "compiler/gradient/targets.hpp"

namespace kernelc::gradient {

/// The splines whose coefficients do not affect the gradient, since the results are linear in them. Fitting
/// such a spline would cost as much as its gradient does.
[[nodiscard]] std::set<std::int64_t> find_linear_splines(const SampleProgram& model, const Targets& targets);

}  // namespace kernelc::gradient
