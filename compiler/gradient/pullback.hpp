#pragma once

#include <functional>

#include "compiler/ir/term.hpp"

/// The reverse rule of each operation on values.
namespace kernelc::gradient {

/// Whether it gives its first operand, and only says something of derivatives.
constexpr bool is_mark(ir::Op op) {
  return op == ir::Op::vary || op == ir::Op::hold || op == ir::Op::slope_from || op == ir::Op::wrt;
}

/// The values of the forward sweep that `pull_back` reads for one operand of a node.
[[nodiscard]] ir::Values read_by_pullback(const ir::Function& function, ir::Value node, std::size_t operand);

struct Adjoint {
  ir::Term value;
  bool may_be_infinite = false;
};

/// What a node's adjoint adds to that of one operand. `primal` gives what a value has become in `build`.
///
/// An adjoint of 0 adds nothing, whatever the slope, since the value may be one that was worked out and then
/// dropped. Nor does an infinite one where the slope is 0, just as a tangent that stands still adds nothing.
[[nodiscard]] ir::Term pull_back(ir::Builder& build, const ir::Function& function, ir::Value node,
                                 std::size_t operand, Adjoint adjoint,
                                 const std::function<ir::Value(ir::Value)>& primal);

}  // namespace kernelc::gradient
