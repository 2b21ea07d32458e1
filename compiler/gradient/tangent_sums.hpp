#pragma once

#include "compiler/gradient/targets.hpp"

namespace kernelc::gradient {

/// Forward mode, for a marked program whose first `tangents` directions are each by one element of an input.
/// Each objective adds its derivatives to the shares. Those derivatives are yet to be resolved.
[[nodiscard]] SampleProgram sum_tangents(SampleProgram marked, const Targets& targets, std::int64_t tangents);

}  // namespace kernelc::gradient
