#include "compiler/ir/signs.hpp"

#include <algorithm>
#include <cmath>

#include "dsl/operation.hpp"

namespace kernelc::ir {
namespace {

bool is_never_negative(const Function& function, const Node& node, const ValueMap<bool>& earlier) {
  const auto holds = [&](Value operand) -> bool { return earlier[operand]; };
  switch (node.op) {
    case Op::constant: return !std::signbit(Scalar{node.immediate}.real());
    case Op::abs: return true;
    case Op::multiply: return node[0] == node[1] || (holds(node[0]) && holds(node[1]));
    case Op::fma: return (node[0] == node[1] || (holds(node[0]) && holds(node[1]))) && holds(node[2]);
    case Op::add:
    case Op::divide:
    case Op::sqrt:  // of -0 it is -0, and dividing by that gives -inf
    case Op::rsqrt:
    case Op::estimate:
    case Op::isolate:
    case Op::rare_divide:
    case Op::min:
    case Op::max: return std::ranges::all_of(node.operands(), holds);
    case Op::select: return holds(node[1]) && holds(node[2]);
    case Op::maths: {
      const auto which = static_cast<dsl::Maths>(node.immediate);
      if (which != dsl::Maths::pow)
        return which == dsl::Maths::exp || which == dsl::Maths::hypot || which == dsl::Maths::cosh;
      const std::optional<Scalar> exponent = function.constant(node[1]);
      return holds(node[0]) || (exponent && std::fmod(exponent->real(), 2) == 0);
    }
    default: return false;
  }
}

}  // namespace

ValueMap<bool> find_never_negative(const Function& function) {
  ValueMap<bool> result = function.map(false);
  for (std::size_t i = 0; i < function.nodes.size(); ++i) {
    const auto value = static_cast<Value>(i);
    result[value] = is_real(function[value].type) && is_never_negative(function, function[value], result);
  }
  return result;
}

}  // namespace kernelc::ir
