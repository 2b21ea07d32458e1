#include "compiler/ir/extreme_trees.hpp"

namespace kernelc::ir {
namespace {

bool is_extreme(const Node& node) { return node.op == Op::min || node.op == Op::max; }

}  // namespace

ExtremeTrees::ExtremeTrees(const Function& function, const ValueMap<int>& uses)
    : function_(function), is_inner_(function.map(false)) {
  function.walk(function.body, [&](Value value) {
    const Node& node = function[value];
    if (!is_extreme(node) || uses[value] == 0) return;
    for (const Value operand : node.operands())
      is_inner_[operand] = function[operand].op == node.op && uses[operand] == 1;
  });
}

bool ExtremeTrees::is_root(Value value) const { return is_extreme(function_[value]) && !is_inner_[value]; }

Values ExtremeTrees::leaves(Value root) const {
  Values found;
  for (Values pending = {root}; !pending.empty();) {
    const Value value = pending.back();
    pending.pop_back();
    if (value == root || is_inner_[value]) {
      pending.insert(pending.end(), {function_[value][1], function_[value][0]});
    } else {
      found.push_back(value);
    }
  }
  return found;
}

}  // namespace kernelc::ir
