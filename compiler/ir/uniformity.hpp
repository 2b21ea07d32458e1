#pragma once

#include "compiler/ir/dataflow.hpp"

namespace kernelc::ir {

/// The values that may differ between the samples of one run. The rest are the ints and bools that follow
/// from constants, arrays, the seed, which inputs are given, and `any`. A real that is not a constant always
/// counts as varying: it costs no more on all lanes than on one.
[[nodiscard]] ValueMap<bool> find_varying(const Function& function, const Dataflow& flow);

}  // namespace kernelc::ir
