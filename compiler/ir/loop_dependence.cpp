#include "compiler/ir/loop_dependence.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "compiler/ir/linear_form.hpp"

namespace kernelc::ir {
namespace {

/// A buffer, as `Op::store` and its number, or a result, as `Op::output` and its.
using Memory = std::pair<Op, std::int64_t>;

struct MemoryUse {
  Values accesses;
  Values holders;  ///< the nodes of the loop's body that are, or contain, those accesses
  bool is_read = false;
  bool is_written = false;
};

std::map<Memory, MemoryUse> find_written_memory(const Function& function, const Region& body) {
  std::map<Memory, MemoryUse> uses;
  for (const Value holder : body.nodes) {
    function.walk({{holder}}, [&](Value value) {
      const Node& node = function[value];
      const bool is_of_buffer = node.op == Op::load || node.op == Op::store;
      if (!is_of_buffer && node.op != Op::recall && node.op != Op::output) return;
      MemoryUse& use = uses[{is_of_buffer ? Op::store : Op::output, node.immediate}];
      use.accesses.push_back(value);
      use.holders.push_back(holder);
      (node.op == Op::load || node.op == Op::recall ? use.is_read : use.is_written) = true;
    });
  }
  std::erase_if(uses, [](const auto& entry) { return !entry.second.is_written; });
  return uses;
}

/// Whether no two iterations reach the same element: all positions move with the index at one stride, and
/// differ by constants that the loop's course never makes up.
bool iterations_keep_apart(const Function& function, Value loop, const Values& accesses,
                           const std::unordered_set<Value>& defined) {
  // Within this, the arithmetic below cannot overflow.
  constexpr std::int64_t farthest = std::int64_t{1} << 30;
  const auto is_near = [](std::int64_t number) { return number > -farthest && number < farthest; };
  const auto is_inside = [&](Value value) { return defined.contains(value); };
  const Value index = function.control(loop).index;
  const LinearForm first = position_of(function, accesses[0], is_inside);
  const auto moves_otherwise = [&](const auto& term) { return term.first != index && is_inside(term.first); };
  if (!first.multiples.contains(index) || !is_near(first.multiples.at(index)) ||
      std::ranges::any_of(first.multiples, moves_otherwise))
    return false;

  const std::int64_t stride = std::abs(first.multiples.at(index));
  std::map<std::int64_t, std::set<std::int64_t>> offsets_by_residue;
  for (const Value access : accesses) {
    const LinearForm position = position_of(function, access, is_inside);
    if (position.multiples != first.multiples || !is_near(position.offset) || !position.checks.empty())
      return false;
    offsets_by_residue[(position.offset % stride + stride) % stride].insert(position.offset);
  }
  const std::optional<Scalar> begin = function.constant(function[loop][0]);
  const std::optional<Scalar> end = function.constant(function[loop][1]);
  const bool is_counted = begin && end && is_near(begin->bits) && is_near(end->bits);
  const auto meet = [&](std::int64_t a, std::int64_t b) {
    return !is_counted || b - a < (end->bits - begin->bits) * stride;
  };
  return std::ranges::all_of(offsets_by_residue, [&](const auto& entry) {
    return std::ranges::adjacent_find(entry.second, meet) == entry.second.end();
  });
}

/// The nodes of the body that must keep their order. What shares written memory with one of them must too.
std::unordered_set<Value> find_ordered(const Function& function, const Control& loop, Values pending,
                                       const std::map<Memory, MemoryUse>& written) {
  std::map<Value, Values> followers;
  for (const Value node : loop.body.nodes) {
    function.each_read_within(node, [&](Value read) { followers[read].push_back(node); });
    if (is_control(function[node].op)) followers[node] = function.control(node).results;
  }
  for (const auto& [memory, use] : written) {
    for (std::size_t i = 0; i < use.holders.size(); ++i)
      followers[use.holders[i]].push_back(use.holders[(i + 1) % use.holders.size()]);
  }
  std::unordered_set<Value> ordered;
  while (!pending.empty()) {
    const Value value = pending.back();
    pending.pop_back();
    if (ordered.insert(value).second) std::ranges::copy(followers[value], std::back_inserter(pending));
  }
  return ordered;
}

}  // namespace

LoopDependence::LoopDependence(const Function& function, Value loop) {
  const Control& parts = function.control(loop);
  const auto define_within = [&](Value control) {
    const Control& inner = function.control(control);
    defined.insert(inner.parameters.begin(), inner.parameters.end());
    defined.insert(inner.results.begin(), inner.results.end());
    defined.insert(inner.index);
  };
  define_within(loop);
  function.walk(parts.body, [&](Value value) {
    defined.insert(value);
    if (is_control(function[value].op)) define_within(value);
  });
  const Value goes_on = parts.body.yields[0];
  exits_early = goes_on != parts.parameters[0] && function.constant(goes_on).value_or(Scalar{}).bits == 0;

  const std::map<Memory, MemoryUse> written = find_written_memory(function, parts.body);
  Values roots = parts.parameters;
  for (const auto& [memory, use] : written) {
    if (exits_early || !iterations_keep_apart(function, loop, use.accesses, defined))
      roots.push_back(use.holders[0]);
  }
  for (const Value node : parts.body.nodes) {
    function.walk({{node}}, [&](Value value) {
      if (has_effect(function[value].op) && function[value].op != Op::output) roots.push_back(node);
    });
  }
  const std::unordered_set<Value> ordered = find_ordered(function, parts, std::move(roots), written);
  for (const Value node : parts.body.nodes)
    (ordered.contains(node) ? recurrence : parallel).nodes.push_back(node);
  for (const auto& [memory, use] : written)
    updates_in_place |= use.is_read && !ordered.contains(use.holders[0]);
}

}  // namespace kernelc::ir
