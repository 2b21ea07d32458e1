#include "compiler/solve/problem/directional.hpp"

#include "compiler/ir/rewriter.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc::solve {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;

bool takes_derivative(const ir::Function& function) {
  bool found = false;
  function.walk(function.body, [&](Value value) { found |= function[value].op == Op::derivative; });
  return found;
}

}  // namespace

// The builder would place the derivative of a value from outside the region out there too.
Value derivative_inside(ir::Builder& build, std::int64_t direction, Value value) {
  if (build.depth_of({&value, 1}) < build.position().depth) return build.like(value, 0);
  return build.access(Op::derivative, build.type(value), direction, value);
}

std::vector<lower::Tensor> with_derivatives_taken(lower::Lowering& lowering,
                                                  const std::function<std::vector<lower::Tensor>()>& body) {
  ir::Builder& build = lowering.build;
  lower::Discontinuities& marks = lowering.discontinuities;
  std::vector<lower::Tensor> results;
  ir::Function code = build.capture(false, [&] {
    results = body();
    Values yields;
    for (const lower::Tensor& result : results) {
      // The copy of this load tells which buffer the copy has.
      if (result.stored) yields.push_back(build.load(result.stored->buffer, build.integer(0)));
      yields.insert(yields.end(), result.elements.begin(), result.elements.end());
    }
    for (const auto& mark : marks.event_functions) yields.push_back(mark.node);
    return yields;
  });
  do {
    code = build.capture(false, [&] { return passes::splice_differentiated(code, build, true); });
  } while (takes_derivative(code));
  const Values copies = ir::Rewriter(code, build).splice(code.body.yields.size());
  auto next = copies.begin();
  for (lower::Tensor& result : results) {
    if (result.stored) result.stored->buffer = build[*next++].immediate;
    for (Value& element : result.elements) element = *next++;
  }
  for (auto& mark : marks.event_functions) {
    const Value before = build[std::exchange(mark.node, *next++)][0];
    for (std::set<Value>* kind : {&marks.jumps, &marks.equalities}) {
      if (kind->contains(before)) kind->insert(build[mark.node][0]);
    }
  }
  return results;
}

}  // namespace kernelc::solve
