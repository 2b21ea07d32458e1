#pragma once

#include "compiler/ir/function.hpp"

namespace kernelc::ir {

/// The reals that are never below zero, whatever the inputs. They may still be NaN.
[[nodiscard]] ValueMap<bool> find_never_negative(const Function& function);

}  // namespace kernelc::ir
