#pragma once

#include <array>
#include <string>

#include "compiler/ir/function.hpp"
#include "dsl/operation.hpp"

namespace kernelc::ir {

/// SLEEF's deterministic functions give the same bits at any width, in one family with FMA and one without.
enum class MathsFamily { with_fma, without_fma };

/// SLEEF's name for a function, such as `Sleef_finz_expd4_u10avx2`.
[[nodiscard]] std::string sleef_symbol(std::string_view function, Type type, MathsFamily family, int lanes,
                                       std::string_view suffix);

/// Whether the node's value follows from its operands' values.
[[nodiscard]] bool can_evaluate(Op op);

/// The meaning of each such operation, for the constant folder and the interpreter alike.
[[nodiscard]] Scalar evaluate(const Function& function, const Node& node,
                              const std::array<Scalar, 3>& operands, MathsFamily family);

}  // namespace kernelc::ir
