#include "compiler/ir/leeway.hpp"

#include <algorithm>

#include "compiler/ir/signs.hpp"
#include "dsl/operation.hpp"

namespace kernelc::ir {
namespace {

using dsl::Maths;

Leeway leeway_of_argument(Maths function, int position, Leeway result) {
  switch (function) {
    case Maths::sin:
    case Maths::cos: return result == Leeway::any ? result : Leeway::none;
    case Maths::exp:
    case Maths::atan:
    case Maths::tanh:
    case Maths::erf: return std::max(result, Leeway::relative);
    case Maths::log: return result == Leeway::any ? Leeway::relative : Leeway::none;
    case Maths::pow: return position == 0 ? std::max(result, Leeway::relative) : Leeway::none;
    default: return Leeway::none;
  }
}

}  // namespace

Leeways::Leeways(const Function& function, const Dataflow& flow, const ValueMap<int>& uses)
    : function_(function), never_negative_(find_never_negative(function)), leeway_(flow.size(), Leeway::any) {
  Values pending;
  for (std::size_t i = 0; i < flow.size(); ++i) {
    if (uses[static_cast<Value>(i)] > 0) pending.push_back(static_cast<Value>(i));
  }
  while (!pending.empty()) {
    const Value user = pending.back();
    pending.pop_back();
    for (const Edge& edge : flow.inputs_of(user)) {
      const Leeway allowed = through(edge, user);
      if (allowed <= leeway_[edge.from]) continue;
      leeway_[edge.from] = allowed;
      pending.push_back(edge.from);
    }
  }
}

// Terms of one sign cannot cancel, so their sum is as accurate as they are.
Leeway Leeways::of_terms(Value sum) const {
  return leeway_[sum] == Leeway::relative && !never_negative_[sum] ? Leeway::none : leeway_[sum];
}

Leeway Leeways::through(const Edge& edge, Value user) const {
  const Leeway own = leeway_[user];
  if (edge.kind != Edge::Kind::operand) return own;
  const Node& node = function_[user];
  switch (node.op) {
    case Op::note:
    case Op::isolate:
    case Op::fma: return Leeway::any;
    case Op::estimate: return Leeway::relative;
    case Op::add:
    case Op::subtract: return of_terms(user);
    case Op::negate:
    case Op::abs:
    case Op::multiply:
    case Op::select:
    case Op::store: return own;
    case Op::rare_divide:
    case Op::divide: return edge.position == 0 ? own : std::max(own, Leeway::relative);
    case Op::min:
    case Op::max:
    case Op::rsqrt_guess:
    case Op::rsqrt:
    case Op::sqrt: return std::max(own, Leeway::relative);
    case Op::maths: return leeway_of_argument(static_cast<Maths>(node.immediate), edge.position, own);
    default: return Leeway::none;
  }
}

}  // namespace kernelc::ir
