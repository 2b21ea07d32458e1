#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::print {

/// Cuts a run of nodes into strips, each so short that a core can overlap the turns that several vectors take
/// at it. Of all such cuts it finds the fastest by `ir::timing_of`, with a value that outlives its strip
/// going through memory. `reads` counts each value's reads in the whole step.
[[nodiscard]] std::vector<ir::Values> cut_into_strips(const ir::Function& function,
                                                      std::span<const ir::Value> run,
                                                      const ir::ValueMap<int>& reads);

}  // namespace kernelc::print
