#include "compiler/ir/input_groups.hpp"

#include <algorithm>

#include "compiler/ir/phases.hpp"

namespace kernelc::ir {
namespace {

bool belongs_to_a_sample(Op op) {
  return op == Op::sample_index || op == Op::is_kept || op == Op::recall || op == Op::load ||
         op == Op::store || op == Op::steps || has_effect(op);
}

/// Its budget bounds it.
bool is_while(const Function& function, Value loop) {
  return function.constant(function[loop][0]).value_or(Scalar{}).bits == -1;
}

}  // namespace

InputGroups::InputGroups(const Function& function, const ValueMap<int>& uses)
    : function_(function), uses_(uses), group_of_(function.map(inside)), is_yielded_(function.map(false)) {
  const Values& body = function.body.nodes;
  const auto finish = std::ranges::find(body, Op::steps, [&](Value value) { return function[value].op; }) + 1;
  stretches[&function.body].push_back(place({body.begin(), finish}, {}, per_sample, true));
  stretches[&function.body].push_back(place({finish, body.end()}, {}, per_sample, true));
}

std::optional<InputGroups::Inputs> InputGroups::inputs_of(Value value) const {
  if (group_of_[value] == per_sample) return std::nullopt;
  return group_of_[value] == inside ? Inputs{} : groups[group_of_[value]].inputs;
}

bool InputGroups::follows_from_arrays(Value value) const { return inputs_of(value) == Inputs{}; }

std::optional<InputGroups::Inputs> InputGroups::inputs_read(Value node, bool is_outermost) const {
  // An input is there to be read only under the branch that tests for it.
  if (function_[node].op == Op::input && !is_outermost) return std::nullopt;
  std::optional<Inputs> all = Inputs{};
  function_.walk({{node}}, [&](Value value) {
    if (belongs_to_a_sample(function_[value].op)) all.reset();
    // The task would run such a loop even if no sample reaches it, and its end may be absurd then.
    if (!is_outermost && function_[value].op == Op::loop && !is_while(function_, value) &&
        !follows_from_arrays(function_[value][1]))
      all.reset();
    if (all && function_[value].op == Op::input) all->insert(function_[value].immediate);
    function_.each_read(value, [&](Value read) {
      if (group_of_[read] == per_sample) all.reset();
      if (all && group_of_[read] != inside)
        all->insert(groups[group_of_[read]].inputs.begin(), groups[group_of_[read]].inputs.end());
    });
  });
  return all;
}

void InputGroups::note_read(Value value, std::size_t reader) {
  const std::size_t owner = group_of_[value];
  if (owner == reader || owner == inside || owner == per_sample || uses_[value] == 0 || is_yielded_[value])
    return;
  is_yielded_[value] = true;
  groups[owner].region.yields.push_back(value);
}

InputGroups::Stretch InputGroups::place(std::span<const Value> nodes, const std::vector<Guard>& guards,
                                        std::size_t around, bool is_outermost) {
  Stretch stretch;
  std::map<Inputs, std::size_t> by_inputs;
  for (const Value node : nodes) {
    if (uses_[node] == 0 || is_task(function_, node)) continue;
    const std::optional<Inputs> inputs = inputs_read(node, is_outermost);
    std::size_t group = per_sample;
    if (inputs && (around == per_sample || *inputs != groups[around].inputs)) {
      const auto [found, is_new] = by_inputs.try_emplace(*inputs, groups.size());
      if (is_new) groups.push_back({*inputs, guards});
      group = found->second;
    }
    (group != per_sample ? groups[group].region.nodes : stretch.rest).push_back(node);
    const std::size_t reader = group != per_sample ? group : around;
    if (is_control(function_[node].op)) place_inside(node, guards, reader);
    function_.each_read(node, [&](Value read) { note_read(read, reader); });
    for (const Value value : function_.defined_by(node)) group_of_[value] = group;

    const std::optional<Inputs> tested =
        function_[node].op == Op::demand ? inputs_of(function_[node][0]) : std::nullopt;
    if (tested) demands.push_back({node, *tested, guards});
  }
  for (const auto& [inputs, group] : by_inputs) stretch.groups.push_back(group);
  std::ranges::sort(stretch.groups, {},
                    [&](std::size_t group) { return std::pair(groups[group].inputs.size(), group); });
  return stretch;
}

void InputGroups::place_inside(Value control, const std::vector<Guard>& guards, std::size_t around) {
  const Control& parts = function_.control(control);
  for (const Value parameter : parts.parameters) group_of_[parameter] = per_sample;
  if (parts.index != Value::none) group_of_[parts.index] = per_sample;
  const Value condition = function_[control][0];
  const std::optional<Inputs> inputs =
      function_[control].op == Op::branch ? inputs_of(condition) : std::nullopt;
  for (const Region* region : {&parts.body, &parts.otherwise}) {
    std::vector<Guard> inner = guards;
    if (inputs) inner.push_back({condition, region == &parts.body, *inputs});
    const Stretch& stretch = stretches[region].emplace_back(place(region->nodes, inner, around, false));
    if (stretch.groups.empty()) continue;
    for (const Guard& guard : inner) note_read(guard.condition, per_sample);
  }
}

}  // namespace kernelc::ir
