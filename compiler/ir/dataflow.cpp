#include "compiler/ir/dataflow.hpp"

namespace kernelc::ir {

using enum Edge::Kind;

Dataflow::Dataflow(const Function& function)
    : function_(function), inputs_(function.nodes.size() + function.buffers.size(), {}) {
  connect(function.body);
}

void Dataflow::link(Value from, Value to, Edge::Kind kind, int position) {
  inputs_[to].push_back({from, kind, position});
}

void Dataflow::connect(const Region& region) {
  for (const Value value : region.nodes) {
    const Node& node = function_[value];
    int position = 0;
    for (const Value from : node.operands()) link(from, value, operand, position++);
    const Value buffer = value_of(node.immediate);
    if (node.op == Op::load) link(buffer, value, copy);
    if (node.op == Op::store) link(value, buffer, copy);
    if (node.op == Op::store || has_effect(node.op)) {
      for (const Value around : enclosing_) link(around, value, control);
    }
    if (is_control(node.op)) connect_control(value);
  }
}

void Dataflow::connect_control(Value value) {
  const Control& parts = function_.control(value);
  const bool is_branch = function_[value].op == Op::branch;
  for (std::size_t i = 0; i < parts.results.size(); ++i) {
    link(value, parts.results[i], control);
    if (is_branch) {
      link(parts.body.yields[i], parts.results[i], copy);
      link(parts.otherwise.yields[i], parts.results[i], copy);
    } else {
      link(parts.initial[i], parts.parameters[i], copy);
      link(parts.body.yields[i], parts.parameters[i], copy);
      link(parts.parameters[i], parts.results[i], copy);
      link(value, parts.parameters[i], control);
    }
  }
  if (!is_branch) link(parts.parameters[0], value, control);
  if (parts.index != Value::none) link(function_[value][0], parts.index, copy);
  enclosing_.push_back(value);
  connect(parts.body);
  connect(parts.otherwise);
  enclosing_.pop_back();
}

ValueMap<bool> Dataflow::dependents(const std::function<bool(Value)>& is_source,
                                    const std::function<bool(Value)>& is_barrier) const {
  ValueMap<Values> users(size(), {});
  ValueMap<bool> reached(size(), false);
  Values pending;
  for (std::size_t i = 0; i < size(); ++i) {
    const auto value = static_cast<Value>(i);
    const bool is_node = i < function_.nodes.size();
    if (is_node && is_source(value)) pending.push_back(value);
    if (is_node && is_barrier && is_barrier(value)) continue;
    for (const Edge& edge : inputs_[value]) users[edge.from].push_back(value);
  }
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (reached[value]) continue;
    reached[value] = true;
    pending.insert(pending.end(), users[value].begin(), users[value].end());
  }
  return reached;
}

ValueMap<bool> Dataflow::smooth_dependents(const std::function<bool(Value)>& is_source) const {
  return dependents(is_source, [&](Value value) {
    const Op op = function_[value].op;
    return (!is_real(function_[value].type) && op != Op::store) || op == Op::floor || op == Op::ceil ||
           op == Op::round || op == Op::hold || op == Op::discontinuity || op == Op::rough_pow;
  });
}

ValueMap<bool> Dataflow::sources_of(Values targets, const ValueMap<bool>& within) const {
  ValueMap<bool> reaches(size(), false);
  while (!targets.empty()) {
    const Value value = targets.back();
    targets.pop_back();
    if (reaches[value] || !within[value]) continue;
    reaches[value] = true;
    for (const Edge& edge : inputs_[value]) targets.push_back(edge.from);
  }
  return reaches;
}

ValueMap<int> Dataflow::count_uses() const {
  ValueMap<int> uses(size(), 0);
  Values pending = function_.body.yields;
  function_.walk(function_.body, [&](Value value) {
    if (has_effect(function_[value].op) || function_[value].op == Op::steps) pending.push_back(value);
  });
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (uses[value]++ > 0) continue;
    for (const Edge& edge : inputs_[value]) pending.push_back(edge.from);
  }
  return uses;
}

}  // namespace kernelc::ir
