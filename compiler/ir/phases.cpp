#include "compiler/ir/phases.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "compiler/ir/evaluate.hpp"

namespace kernelc::ir {
namespace {

void mark_reads(const Function& function, const Region& region, ValueMap<bool>& is_read) {
  function.walk(region,
                [&](Value value) { function.each_read(value, [&](Value read) { is_read[read] = true; }); });
}

/// The nodes that are roots or `is_read`, with all that they read in turn.
Region needed(const Function& function, const Values& nodes, ValueMap<bool> is_read,
              const std::function<bool(Value)>& is_root) {
  Region region;
  for (std::size_t i = nodes.size(); i-- > 0;) {
    if (!is_read[nodes[i]] && !is_root(nodes[i])) continue;
    region.nodes.push_back(nodes[i]);
    mark_reads(function, {{nodes[i]}}, is_read);
  }
  std::ranges::reverse(region.nodes);
  return region;
}

ValueMap<bool> find_repeatable(const Function& function, const Region& start) {
  ValueMap<bool> repeatable = function.map(false);
  for (const Value value : start.nodes) {
    const Node& node = function[value];
    const bool is_arithmetic = can_evaluate(node.op) && info(node.op).is_pure && !is_real(node.type);
    const bool is_read =
        node.op == Op::extent || node.op == Op::prepared || node.op == Op::element || node.op == Op::bitcast;
    repeatable[value] =
        (is_arithmetic || is_read) && std::ranges::all_of(node.operands(), [&](Value operand) {
          return repeatable[operand] || function.constant(operand);
        });
  }
  return repeatable;
}

}  // namespace

bool is_task(const Function& function, Value value) {
  return function[value].op == Op::branch && function[function[value][0]].op == Op::task;
}

Phases::Phases(const Function& function) {
  const Values& all = function.body.nodes;
  for (const Value branch : all) {
    if (!is_task(function, branch)) continue;
    tasks.push_back(
        {function[function[branch][0]].immediate,
         needed(function, all, function.map(false), [&](Value value) { return value == branch; })});
  }
  for (const Value value : needed(function, all, function.map(false), [&](Value node) {
                             return !info(function[node].op).is_pure && !is_task(function, node);
                           }).nodes) {
    if (function[value].op == Op::steps) {
      steps = value;
    } else {
      (steps == Value::none ? start : finish).nodes.push_back(value);
    }
  }
  const Control& loop = function.control(steps);
  has_steps = function.constant(loop.initial[0]).value_or(Scalar{1}).bits != 0 || !finish.nodes.empty();

  ValueMap<bool> is_read_later = function.map(false);
  mark_reads(function, loop.body, is_read_later);
  mark_reads(function, finish, is_read_later);
  for (const Value value : loop.body.yields) is_read_later[value] = true;
  const ValueMap<bool> repeatable = find_repeatable(function, start);
  for (const Value node : start.nodes) {
    for (const Value value : function.defined_by(node)) {
      if (is_read_later[value] && !repeatable[value]) kept.push_back(value);
    }
  }
  repeated = needed(function, start.nodes, function.map(false),
                    [&](Value value) { return is_read_later[value] && repeatable[value]; });

  std::vector<unsigned> touched_by(function.buffers.size());
  unsigned phase = 1;
  for (const Region* region : std::array<const Region*, 3>{&start, &loop.body, &finish}) {
    function.walk(*region, [&](Value value) {
      if (function[value].op == Op::load || function[value].op == Op::store)
        touched_by[function[value].immediate] |= phase;
    });
    phase <<= 1;
  }
  for (const unsigned phases : touched_by) buffer_is_carried.push_back(std::popcount(phases) > 1);
}

}  // namespace kernelc::ir
