#pragma once

#include "compiler/ir/term.hpp"

namespace kernelc::ir {

/// The derivative of `lgamma`, in operations that can be differentiated again.
[[nodiscard]] Term digamma(Builder& build, Term x);

}  // namespace kernelc::ir
