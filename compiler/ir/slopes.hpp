#pragma once

#include "compiler/ir/term.hpp"

namespace kernelc::ir {

/// One for each operand of a node; nothing where it is structurally 0.
using Tangents = std::array<std::optional<Term>, 3>;

/// What a tangent is wanted for.
struct TangentUse {
  /// Where a function levels off as its operand grows without bound, the tangent is to be 0, and not 0 * inf.
  bool takes_limits = false;
  /// It is an entry of a solver's Jacobian, which counts as 0 if it is not finite.
  bool is_jacobian = false;
  /// It will be differentiated in turn, which is to give NaN where the slope was only a convention.
  bool is_nested = false;
  /// It goes into a sum whose rounding is that of its largest terms.
  bool is_for_gradient = false;
  std::int64_t direction = 0;
};

/// The tangent of `value`, which is what `node` gives. Where a function is finite but has no finite slope, as
/// `sqrt` at 0, an operand that is standing still adds nothing. At a kink, the slope is that of the arm
/// taken.
[[nodiscard]] std::optional<Term> chain_rule(Builder& build, const Node& node, Value value,
                                             const Tangents& tangents, const TangentUse& use);

/// Whether the node can be finite where its slope is not.
[[nodiscard]] bool can_be_singular(const Function& function, const Node& node);

}  // namespace kernelc::ir
