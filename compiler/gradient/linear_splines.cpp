#include "compiler/gradient/linear_splines.hpp"

#include <cmath>

#include "compiler/ir/dataflow.hpp"

namespace kernelc::gradient {
namespace {

using namespace ir;

/// Whether the node is linear in that operand, with a slope that no target moves.
bool has_steady_slope(const Node& node, int operand, const ValueMap<bool>& moves) {
  switch (node.op) {
    case Op::add:
    case Op::subtract:
    case Op::negate:
    case Op::select:
    case Op::store:
    case Op::output: return true;
    case Op::convert: return is_real(node.type);
    case Op::multiply:
    case Op::multiply_add: return operand == 2 || !moves[node[1 - operand]];
    case Op::divide: return operand == 0 && !moves[node[1]];
    default: return false;
  }
}

/// The tests that serve only to replace one NaN by another, as each result has.
std::set<Value> find_idle_tests(const Function& function, const Dataflow& flow) {
  const ValueMap<int> uses = flow.count_uses();
  std::set<Value> tests;
  function.walk(function.body, [&](Value value) {
    const Node& node = function[value];
    if (node.op != Op::select || !is_real(node.type) || uses[node[0]] > 1) return;
    const Node& test = function[node[0]];
    if (test.op == Op::equal && test[0] == node[1] && test[1] == node[1] &&
        std::isnan(function.constant(node[2]).value_or(Scalar{}).real()))
      tests.insert(node[0]);
  });
  return tests;
}

}  // namespace

std::set<std::int64_t> find_linear_splines(const SampleProgram& model, const Targets& targets) {
  std::set<std::int64_t> linear;
  const auto is_spline = [&](std::int64_t input) {
    return model.description.inputs[input].kind == InputInfo::Kind::spline;
  };
  if (targets.gives_results || std::ranges::none_of(targets.inputs, is_spline)) return linear;
  const Function& function = model.function;
  const Dataflow flow(function);
  const std::set<Value> idle_tests = find_idle_tests(function, flow);
  const ValueMap<bool> moves = flow.smooth_dependents([&](Value value) {
    const Node& node = function[value];
    return node.op == Op::wrt || (node.op == Op::element && targets.inputs.contains(node.immediate));
  });
  for (const std::int64_t input : targets.inputs) {
    if (!is_spline(input)) continue;
    const ValueMap<bool> follows = flow.smooth_dependents(
        [&](Value value) { return function[value].op == Op::element && function[value].immediate == input; });
    bool is_linear = true;
    function.walk(function.body, [&](Value value) {
      for (const Edge& edge : flow.inputs_of(value)) {
        if (edge.kind == Edge::Kind::operand && follows[edge.from] && !idle_tests.contains(value))
          is_linear &= has_steady_slope(function[value], edge.position, moves);
      }
    });
    if (is_linear) linear.insert(input);
  }
  return linear;
}

}  // namespace kernelc::gradient
