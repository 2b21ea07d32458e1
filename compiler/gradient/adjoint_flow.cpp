#include "compiler/gradient/adjoint_flow.hpp"

#include <algorithm>

#include "compiler/ir/slopes.hpp"

namespace kernelc::gradient {

using namespace ir;

namespace {

bool passes_adjoint(const Node& node, std::size_t operand) {
  switch (node.op) {
    case Op::slope_from: return operand == 1;
    case Op::vary:
    case Op::copysign:
    case Op::objective: return operand == 0;
    default: return true;
  }
}

}  // namespace

AdjointFlow::AdjointFlow(const Function& program, bool lacks_probe)
    : function(program), flow(program), nesting(program), has_work_(program.map(false)) {
  const auto nodes_that = [&](const auto& is_sought) {
    Values found;
    function.walk(function.body, [&](Value value) {
      if (is_sought(value)) found.push_back(function[value][0]);
    });
    return found;
  };
  is_active_ =
      upstream_of(nodes_that([&](Value value) { return function[value].op == Op::objective; }),
                  flow.smooth_dependents([&](Value value) { return function[value].op == Op::wrt; }));
  may_be_infinite_ =
      upstream_of(nodes_that([&](Value value) {
                    return lacks_probe && is_active_[value] && can_be_singular(function, function[value]);
                  }),
                  is_active_);
  find_work(function.body);
}

ValueMap<bool> AdjointFlow::upstream_of(Values pending, const ValueMap<bool>& within) const {
  ValueMap<bool> is_reached(flow.size(), false);
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (is_reached[value] || !within[value]) continue;
    is_reached[value] = true;
    for (const Edge& edge : flow.inputs_of(value)) {
      if (edge.kind != Edge::Kind::operand || passes_adjoint(function[value], edge.position))
        pending.push_back(edge.from);
    }
  }
  return is_reached;
}

bool AdjointFlow::find_work(const Region& region) {
  bool has_any = false;
  for (const Value value : region.nodes) {
    const Node& node = function[value];
    bool has_some = node.op == Op::store ? is_active(node.immediate)
                                         : is_active(node.op == Op::objective ? node[0] : value);
    if (is_control(node.op)) {
      const Control& parts = function.control(value);
      has_some = std::ranges::any_of(parts.results, [&](Value result) { return is_active(result); });
      has_some |= find_work(parts.body);
      has_some |= find_work(parts.otherwise);
    }
    has_work_[value] = has_some;
    has_any |= has_some;
  }
  return has_any;
}

Values AdjointFlow::active_outside(Values reads, Nesting::Span span) const {
  std::erase_if(reads, [&](Value read) { return !is_active(read) || span.holds(nesting.place(read)); });
  std::ranges::sort(reads);
  reads.erase(std::ranges::unique(reads).begin(), reads.end());
  return reads;
}

Values AdjointFlow::active_inputs(Value control) const {
  const Control& parts = function.control(control);
  Values reads;
  for (const Region* region : {&parts.body, &parts.otherwise}) {
    std::ranges::copy(region->yields, back_inserter(reads));
    std::ranges::copy(active_inputs(*region), back_inserter(reads));
  }
  return active_outside(std::move(reads), nesting.inside(control));
}

Values AdjointFlow::active_inputs(const Region& region) const {
  Values reads;
  function.walk(region, [&](Value value) {
    if (has_work(value)) function.each_read(value, [&](Value read) { reads.push_back(read); });
  });
  return active_outside(std::move(reads), nesting.span_of(region));
}

std::vector<std::size_t> AdjointFlow::active_operands(Value node) const {
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < function[node].operands().size(); ++i) {
    if (passes_adjoint(function[node], i) && is_active(function[node][i])) positions.push_back(i);
  }
  return positions;
}

}  // namespace kernelc::gradient
