#pragma once

#include "compiler/ir/dataflow.hpp"

namespace kernelc::solve {

/// For each of the `states`, whether it may grow back by itself from next to nothing, as a population
/// does: it feeds itself, perhaps through others, at a rate that changes. `changing` are the other values
/// that do, such as `t`. Those, the params, and the states that lose only in proportion, are taken to be
/// positive. A state may stand for a whole array.
[[nodiscard]] std::vector<bool> find_regrowth(const ir::Function& function, const ir::Dataflow& flow,
                                              const ir::Values& states, const ir::Values& derivatives,
                                              const ir::Values& changing);

}  // namespace kernelc::solve
