#pragma once

#include "compiler/ir/term.hpp"

namespace kernelc::ir {

/// One for each operand of a node; nothing where it is structurally 0.
using Tangents = std::array<std::optional<Term>, 3>;

/// The tangent of `value`, which is what `node` gives. Where a function is finite but has no finite slope, as
/// `sqrt` at 0, an operand that is standing still adds nothing. At a kink, the slope is that of the arm
/// taken.
[[nodiscard]] std::optional<Term> chain_rule(Builder& build, const Node& node, Value value,
                                             const Tangents& tangents);

}  // namespace kernelc::ir
