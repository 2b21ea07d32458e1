#pragma once

#include "compiler/ir/function.hpp"
#include "module/description.hpp"

namespace kernelc::ir {

/// Counts operations in units of one multiply-add. It has to guess which arms run and how long open loops
/// are.
[[nodiscard]] Work estimate_work(const Function& function);
[[nodiscard]] double work_in(const Function& function, const Region& region);

}  // namespace kernelc::ir
