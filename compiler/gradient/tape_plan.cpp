#include "compiler/gradient/tape_plan.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "compiler/gradient/pullback.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/ir/timing.hpp"

namespace kernelc::gradient {

using namespace ir;

TapePlan::TapePlan(const AdjointFlow& adjoints, std::span<const Region* const> phases)
    : adjoints_(adjoints),
      function_(adjoints.function),
      nesting_(adjoints.nesting),
      is_needed_(function_.map(false)),
      is_taped_(function_.map(false)) {
  plan(function_.body, {nesting_.span_of(function_.body)});
  for (BufferId buffer = 0; buffer < std::ssize(function_.buffers); ++buffer) {
    if (adjoints.is_active(buffer)) homes_.emplace(home_of(buffer, phases), buffer);
  }
}

bool TapePlan::may_end_early(Value loop) const {
  const Control& parts = function_.control(loop);
  return !parts.is_invariant(0) || !function_.constant(parts.initial[0]);
}

const Replay* TapePlan::replay_of(Value loop) const {
  const auto found = replays_.find(loop);
  return found != replays_.end() ? &found->second : nullptr;
}

std::vector<BufferId> TapePlan::left_for_finish(Value steps) const {
  const Nesting::Span inside = nesting_.inside(steps);
  std::vector<BufferId> buffers;
  for (BufferId buffer = 0; buffer < std::ssize(function_.buffers); ++buffer) {
    const Nesting::Span accesses = nesting_.accesses(buffer);
    if (inside.holds(accesses.first) && accesses.last > inside.last && !function_.buffers[buffer].rows)
      buffers.push_back(buffer);
  }
  return buffers;
}

std::vector<BufferId> TapePlan::cleared_in(const Region* region) const {
  std::vector<BufferId> buffers;
  for (auto [home, end] = homes_.equal_range(region); home != end; ++home) buffers.push_back(home->second);
  return buffers;
}

// Backwards, since a value is needed by what follows it.
void TapePlan::plan(const Region& region, Context context) {
  for (std::size_t i = region.nodes.size(); i-- > 0;) {
    const Value value = region.nodes[i];
    const Op op = function_[value].op;
    if (adjoints_.has_work(value) && op == Op::branch) {
      need(function_[value][0]);
      Context inner = context;
      inner.is_nested = true;
      inner.is_rare |= is_rare(function_, value);
      if (is_task(function_, value)) inner = {nesting_.inside(value)};
      plan(function_.control(value).body, inner);
      plan(function_.control(value).otherwise, inner);
    } else if (adjoints_.has_work(value) && is_control(op)) {
      op == Op::loop ? plan_loop(value, context) : plan_steps(value);
    } else if (adjoints_.has_work(value)) {
      plan_work(value);
    }
    settle(value, context);
    if (!is_control(op)) continue;
    for (const Value result : function_.control(value).results) settle(result, context);
  }
}

void TapePlan::plan_work(Value node) {
  const Node& parts = function_[node];
  if (parts.op == Op::load || parts.op == Op::store) need(parts[0]);
  if (parts.op == Op::store) need(parts[2]);
  if (parts.op == Op::wrt || parts.op == Op::objective) need(parts[1]);
  if (parts.type == Type::none) return;
  for (const std::size_t operand : adjoints_.active_operands(node)) {
    for (const Value read : read_by_pullback(function_, node, operand)) need(read);
  }
}

void TapePlan::count_taped(std::int64_t values, Context context) {
  if (context.segmented == Value::none) return;
  Replay::Taped& taped = replays_.at(context.segmented).taped;
  (context.is_rare ? taped.rarely : taped.commonly) += values * context.slots;
}

void TapePlan::settle(Value value, Context context) {
  if (!is_needed_[value] || !context.is_nested) return;
  is_taped_[value] = !can_repeat(value, context);
  if (is_taped_[value]) return count_taped(1, context);
  const Node& node = function_[value];
  if (node.op == Op::load && context.segmented != Value::none &&
      context.scope.holds(nesting_.accesses(node.immediate))) {
    context.slots = 1;
    if (replays_.at(context.segmented).versioned.insert(node.immediate).second)
      count_taped(function_.buffers[node.immediate].size, context);
  }
  for (const Value operand : is_mark(node.op) ? node.operands().first(1) : node.operands()) need(operand);
}

bool TapePlan::can_repeat(Value value, Context context) const {
  const Node& node = function_[value];
  if (node.op == Op::load) {
    // An iteration's own buffer can have a copy for each slot.
    if (context.scope.holds(nesting_.accesses(node.immediate))) context.segmented = Value::none;
    return !is_overwritten(node.immediate, value, context);
  }
  if (is_mark(node.op) || node.op == Op::input || node.op == Op::recall || node.op == Op::stale) return true;
  // Two copies of a solver's arithmetic may round differently, and a decision must not.
  const bool decides = !is_real(node.type) && !node.operands().empty() && is_real(function_[node[0]].type);
  // A solver's sum would need all the stages before it.
  const bool is_dear = node.op == Op::maths || node.op == Op::random || node.op == Op::sqrt ||
                       node.op == Op::fma || (node.op == Op::divide && is_real(node.type));
  return info(node.op).is_pure && !decides && !is_dear;
}

bool TapePlan::is_overwritten(BufferId buffer, Value node, Context context) const {
  const Value loop = context.segmented != Value::none ? context.segmented : context.outermost;
  // The finish runs before any step is reversed.
  const bool is_in_steps = loop != Value::none && function_[loop].op == Op::steps;
  return nesting_.is_stored_in(buffer, {nesting_.place(loop != Value::none ? loop : node),
                                        is_in_steps ? std::numeric_limits<int>::max() : context.scope.last});
}

// A checkpoint copies each buffer that the loop changes, so a loop that changes little of them is taped.
std::int64_t TapePlan::most_taped_trips(Value loop) const {
  constexpr std::int64_t for_any_loop = 4096;
  constexpr std::int64_t for_each_element = 256;
  std::set<BufferId> changed;
  function_.walk({{loop}}, [&](Value value) {
    if (function_[value].op == Op::store) changed.insert(function_[value].immediate);
  });
  std::int64_t elements = 0;
  for (const BufferId buffer : changed) {
    if (!nesting_.inside(loop).holds(nesting_.accesses(buffer))) elements += function_.buffers[buffer].size;
  }
  return std::max(for_any_loop, for_each_element * elements);
}

void TapePlan::plan_loop(Value loop, Context context) {
  if (context.outermost == Value::none) trips_.merge(count_trips(adjoints_, loop, most_taped_trips(loop)));
  need(function_[loop][0]);
  need(function_[loop][1]);
  is_needed_[loop] = may_end_early(loop);
  if (!trips_.contains(loop)) return plan_replay(loop, context);

  context.is_nested = true;
  if (context.outermost == Value::none) context.outermost = loop;
  context.slots = std::reduce(trips_.at(loop).begin(), trips_.at(loop).end());
  plan(function_.control(loop).body, context);
  for (const Value parameter : function_.control(loop).parameters) settle(parameter, context);
}

void TapePlan::plan_segments(Value loop) {
  const Context context{.scope = nesting_.inside(loop), .is_nested = true, .segmented = loop};
  plan(function_.control(loop).body, context);
  for (const Value parameter : function_.control(loop).parameters) settle(parameter, context);
}

void TapePlan::plan_steps(Value steps) {
  const Context context{.scope = nesting_.inside(steps), .segmented = steps};
  std::set<BufferId> carried;
  function_.walk(function_.control(steps).body, [&](Value value) {
    const BufferId buffer = function_[value].immediate;
    if (function_[value].op == Op::load && !context.scope.holds(nesting_.accesses(buffer)) &&
        is_overwritten(buffer, value, context))
      carried.insert(buffer);
  });
  replays_[steps] = {.carried_buffers = {carried.begin(), carried.end()}};
  plan_segments(steps);
}

void TapePlan::plan_replay(Value loop, Context context) {
  const Control& parts = function_.control(loop);
  const Nesting::Span inside = nesting_.inside(loop);
  Replay& replay = replays_[loop] = {};
  plan(parts.body, {inside});
  for (const BufferId buffer : slice(loop)) {
    if (inside.holds(nesting_.accesses(buffer))) continue;
    if (nesting_.is_stored_in(buffer, inside)) replay.carried_buffers.push_back(buffer);
    if (!is_overwritten(buffer, loop, context)) continue;
    replay.snapshots.push_back(buffer);
    count_taped(function_.buffers[buffer].size, context);
  }
  const auto is_replayed = [&](Value parameter) { return replay.nodes.contains(parameter); };
  if (replay.carried_buffers.empty() && std::ranges::none_of(parts.parameters, is_replayed)) {
    replay.order = Replay::Order::backwards;
  } else if (!carries_adjoints(loop)) {
    replay.order = Replay::Order::forwards;
  } else {
    // That needs nothing which the slice lacks.
    plan_segments(loop);
  }
}

bool TapePlan::carries_adjoints(Value loop) const {
  const Control& parts = function_.control(loop);
  bool carries =
      std::ranges::any_of(parts.parameters, [&](Value value) { return adjoints_.is_active(value); });
  function_.walk(parts.body, [&](Value value) {
    carries |= function_[value].op == Op::store && adjoints_.has_work(value) &&
               !nesting_.inside(loop).holds(nesting_.accesses(function_[value].immediate));
  });
  return carries;
}

// All that the needed values depend on, as far as the loop's own edge.
std::set<BufferId> TapePlan::slice(Value loop) {
  const Control& parts = function_.control(loop);
  Values pending;
  const auto start_from = [&](Value value) {
    if (is_needed_[value]) pending.push_back(value);
  };
  std::ranges::for_each(parts.parameters, start_from);
  function_.walk(parts.body, [&](Value value) {
    function_.each_read(value, start_from);
    std::ranges::for_each(function_.defined_by(value), start_from);
    if (!is_control(function_[value].op) || !adjoints_.has_work(value)) return;
    pending.push_back(value);
    std::ranges::for_each(function_.control(value).parameters, start_from);
  });

  const Dataflow& flow = adjoints_.flow;
  std::set<BufferId> buffers;
  while (!pending.empty()) {
    const Value value = pending.back();
    const Node& node = function_[value];
    pending.pop_back();
    if (!nesting_.inside(loop).holds(nesting_.place(value))) {
      if (node.type != Type::none) need(value);
    } else if (replays_.at(loop).nodes.insert(value).second) {
      const bool is_load = node.op == Op::load;
      if (is_load) pending.push_back(node[0]);
      if (is_load && !buffers.insert(node.immediate).second) continue;
      for (const Edge& edge : flow.inputs_of(is_load ? flow.value_of(node.immediate) : value))
        pending.push_back(edge.from);
    }
  }
  return buffers;
}

// The innermost region that holds every access, and that no taped loop repeats.
const Region* TapePlan::home_of(BufferId buffer, std::span<const Region* const> phases) const {
  const Nesting::Span accesses = nesting_.accesses(buffer);
  const auto holds_all = [&](const Region* region) { return nesting_.span_of(*region).holds(accesses); };
  const Region* home = nullptr;
  for (Value around = nesting_.around(nesting_.first_access(buffer)); around != Value::none;
       around = nesting_.around(around)) {
    const Control& parts = function_.control(around);
    if (trips_.contains(around)) {
      home = nullptr;
      continue;
    }
    for (const Region* region : {&parts.body, &parts.otherwise}) {
      if (home == nullptr && holds_all(region)) home = region;
    }
    if (home != nullptr && replays_.contains(around)) break;
  }
  const auto phase = std::ranges::find_if(phases, holds_all);
  return home != nullptr || phase == phases.end() ? home : *phase;
}

}  // namespace kernelc::gradient
