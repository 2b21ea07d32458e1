#include "compiler/solve/problem/loops.hpp"

#include <algorithm>
#include <unordered_set>

namespace kernelc::solve {
namespace {

/// Whether `next` is `carried`, perhaps moved by an amount that is the same in each iteration.
bool only_counts(const ir::Function& function, const ir::Dataflow& flow, ir::Value next, ir::Value carried,
                 const std::unordered_set<ir::Value>& in_loop) {
  const ir::Node& node = function[next];
  if (node.op == ir::Op::result) {
    return std::ranges::all_of(flow.inputs_of(next), [&](const ir::Edge& edge) {
      return edge.kind != ir::Edge::Kind::copy || only_counts(function, flow, edge.from, carried, in_loop);
    });
  }
  if (node.op != ir::Op::add && node.op != ir::Op::subtract) return next == carried;
  const ir::Value amount = node[node[0] == carried ? 1 : 0];
  return (node[0] == carried || node[1] == carried) && !in_loop.contains(amount);
}

}  // namespace

LoopNesting::LoopNesting(const ir::Function& function, const ir::Dataflow& flow)
    : is_in_loop(function.map(false)), is_in_open_loop(is_in_loop), is_iterate(is_in_loop) {
  ir::ValueMap<bool> converges = is_in_loop;
  function.walk(function.body, [&](ir::Value value) {
    if (function[value].op != ir::Op::loop) return;
    const ir::Control& loop = function.control(value);
    const bool is_open = !function.constant(function[value][0]) || !function.constant(function[value][1]);
    const bool may_end_early = !function.constant(loop.body.yields[0]);
    std::unordered_set<ir::Value> own(loop.parameters.begin(), loop.parameters.end());
    function.walk(loop.body, [&](ir::Value inner) {
      is_in_loop[inner] = true;
      is_in_open_loop[inner] = is_in_open_loop[inner] || is_open;
      is_iterate[inner] = is_iterate[inner] || may_end_early;
      for (const ir::Value defined : function.defined_by(inner)) own.insert(defined);
    });
    for (std::size_t i = 0; may_end_early && i < loop.parameters.size(); ++i) {
      converges[loop.parameters[i]] =
          is_real(function[loop.parameters[i]].type) &&
          !only_counts(function, flow, loop.body.yields[i], loop.parameters[i], own);
    }
  });
  const ir::ValueMap<bool> follows =
      flow.dependents([&](ir::Value value) -> bool { return converges[value]; });
  function.walk(function.body,
                [&](ir::Value value) { is_iterate[value] = is_iterate[value] && follows[value]; });
}

}  // namespace kernelc::solve
