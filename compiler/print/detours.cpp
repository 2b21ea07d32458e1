#include "compiler/print/detours.hpp"

#include <algorithm>
#include <set>

#include "compiler/ir/evaluate.hpp"
#include "compiler/ir/timing.hpp"

namespace kernelc::print {
namespace {

using namespace ir;

bool is_detour(const Function& function, Value value) {
  constexpr std::size_t least_nodes = 8;
  constexpr std::size_t least_straight_nodes = 96;
  if (!is_rare(function, value) || function[function[function[value][0]][0]].op != Op::any) return false;
  const Control& control = function.control(value);
  // A short arm costs less where it stands than the end of a strip would.
  const bool is_straight =
      std::ranges::none_of(control.body.nodes, [&](Value node) { return is_control(function[node].op); });
  return control.otherwise.nodes.empty() &&
         control.body.nodes.size() >= (is_straight ? least_straight_nodes : least_nodes);
}

bool is_cheap(const Function& function, Value value) {
  const Op op = function[value].op;
  const Timing timing = timing_of(function, value);
  return can_evaluate(op) && info(op).is_pure && timing.to_issue > 0 && timing.latency <= 4;
}

/// `earlier` are the step's nodes before the branch. `is_stored` says what is at hand there in any case.
DetourCode code_of(const Function& function, Value branch, std::span<const Value> earlier,
                   const ValueMap<bool>& is_stored) {
  std::set<Value> reads;
  function.each_read_within(branch, [&](Value value) { reads.insert(value); });
  const auto is_at_hand = [&](Value value) {
    return function.constant(value) || is_stored[value] || reads.contains(value);
  };

  DetourCode code;
  for (const Value value : earlier) {
    if (reads.contains(value) && !is_stored[value] && is_cheap(function, value) &&
        std::ranges::all_of(function[value].operands(), is_at_hand))
      code.nodes.push_back(value);
  }
  for (const Value value : code.nodes)
    std::ranges::copy(function[value].operands(), std::inserter(reads, reads.end()));
  for (const Value value : code.nodes) reads.erase(value);
  std::ranges::copy(function.control(branch).body.nodes, std::back_inserter(code.nodes));
  code.reads = {reads.begin(), reads.end()};
  return code;
}

}  // namespace

bool has_detours(const Function& function, const Phases& phases) {
  return std::ranges::any_of(function.control(phases.steps).body.nodes,
                             [&](Value value) { return is_detour(function, value); });
}

bool stores_for_detours(const Function& function, const Phases& phases) {
  const Region& step = function.control(phases.steps).body;
  ValueMap<bool> is_passing = function.map(false);
  for (const Value node : step.nodes) {
    for (const Value value : function.defined_by(node)) is_passing[value] = is_real(function[value].type);
  }
  for (const Value value : step.yields) is_passing[value] = false;
  bool stores = false;
  for (const Value node : step.nodes) {
    if (!is_detour(function, node)) continue;
    for (const Value value : function.control(node).otherwise.yields) is_passing[value] = false;
    function.each_read_within(node, [&](Value read) { stores |= is_passing[read]; });
  }
  return stores;
}

std::map<Value, DetourCode> find_detours(const Function& function, const Phases& phases) {
  const Region& step = function.control(phases.steps).body;
  ValueMap<bool> is_stored = function.map(false);
  const auto keep = [&](const Values& values) {
    for (const Value value : values) is_stored[value] = true;
  };
  keep(phases.kept);
  keep(phases.repeated.nodes);
  keep(step.yields);

  // Backwards, since a value that anything later reads is stored in any case.
  std::map<Value, DetourCode> detours;
  for (std::size_t i = step.nodes.size(); i-- > 0;) {
    const Value node = step.nodes[i];
    if (is_detour(function, node)) {
      keep({function[node][0]});
      keep(function.control(node).otherwise.yields);
      detours[node] = code_of(function, node, std::span(step.nodes).first(i), is_stored);
      keep(detours[node].reads);
    } else {
      function.each_read_within(node, [&](Value read) { is_stored[read] = true; });
    }
  }
  return detours;
}

}  // namespace kernelc::print
