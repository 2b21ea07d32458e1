#include "compiler/gradient/forward_sweep.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "compiler/gradient/layout.hpp"
#include "compiler/gradient/pullback.hpp"

namespace kernelc::gradient {

using namespace ir;

ForwardSweep::ForwardSweep(const AdjointFlow& adjoints, const TapePlan& plan, Builder& build)
    : adjoints_(adjoints),
      function_(adjoints.function),
      plan_(plan),
      build_(build),
      copies_(function_.map(Value::none)) {
  for (const Buffer& buffer : function_.buffers) buffers_.push_back({build.add_buffer(buffer)});
}

Value ForwardSweep::operator[](Value old) const {
  if (function_.constant(old)) return build_.add(function_[old]);
  if (copies_[old] == Value::none)
    throw std::logic_error("the reverse sweep needs a value that it has not kept");
  return copies_[old];
}

Values ForwardSweep::operator[](const Values& olds) const {
  Values values;
  for (const Value old : olds) values.push_back((*this)[old]);
  return values;
}

void ForwardSweep::define(const Values& olds, std::span<const Value> values) {
  for (std::size_t i = 0; i < olds.size(); ++i)
    copies_[olds[i]] = build_.label(values[i], function_.labels[olds[i]]);
}

void ForwardSweep::copy(const Region& region, Slot slot) {
  for (const Value old : region.nodes) {
    const Op op = function_[old].op;
    if (!is_copied(old) || op == Op::objective) continue;
    if (!is_control(op)) {
      copy_node(old);
    } else {
      op == Op::branch ? copy_branch(old, slot) : copy_loop(old, slot);
      for (const Value result : function_.control(old).results) record(result, slot);
    }
    record(old, slot);
  }
}

void ForwardSweep::copy_node(Value old) {
  Node node = function_[old];
  if (is_mark(node.op)) {
    copies_[old] = (*this)[node[0]];
    return;
  }
  for (Value& operand : node.slots) operand = operand == Value::none ? operand : (*this)[operand];
  if (node.op == Op::table || node.op == Op::load || node.op == Op::store) {
    node.slots[0] = place_in(node.immediate, node[0]);
    node.immediate = buffer(node.immediate);
  }
  copies_[old] = build_.label(build_.add(node), function_.labels[old]);
}

Values ForwardSweep::those_copied(const Values& all, const Values& deciding) const {
  Values some;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (is_copied(deciding[i])) some.push_back(all[i]);
  }
  return some;
}

void ForwardSweep::copy_branch(Value old, Slot slot) {
  const Control& parts = function_.control(old);
  const auto wanted = [&](const Values& all) { return those_copied(all, parts.results); };
  const auto arm = [&](const Region& region) {
    copy(region, slot);
    return (*this)[wanted(region.yields)];
  };
  define(wanted(parts.results), build_.branch((*this)[function_[old][0]], [&] { return arm(parts.body); },
                                              [&] { return arm(parts.otherwise); }));
}

// It carries one more value, which is the index at which it ends.
void ForwardSweep::copy_loop(Value old, Slot slot) {
  const Control& parts = function_.control(old);
  const auto wanted = [&](const Values& all) { return those_copied(all, parts.parameters); };
  const Replay* replay = plan_.replay_of(old);
  for (std::size_t i = 0; records_ && replay != nullptr && i < replay->snapshots.size(); ++i)
    move_snapshot(old, replay->snapshots[i], slot, true);
  const bool recorded = std::exchange(records_, records_ && replay == nullptr && adjoints_.has_work(old));
  const bool is_counted = parts.index != Value::none;

  const auto iteration = [&](Value index, const Values& carried) {
    if (is_counted) copies_[parts.index] = index;
    define(wanted(parts.parameters), carried);
    const Slot inner = records_ ? slot_in(old, slot, index) : slot;
    for (const Value parameter : parts.parameters) record(parameter, inner);
    copy(parts.body, inner);
    Values next = (*this)[wanted(parts.body.yields)];
    if (is_counted) next.push_back(Term(build_, index) + 1);
    return next;
  };
  Values initial = (*this)[wanted(parts.initial)];
  if (is_counted) initial.push_back((*this)[function_[old][0]]);
  const Values results = is_counted
                             ? build_.loop(initial.back(), (*this)[function_[old][1]], initial, iteration)
                             : build_.steps(initial, iteration);
  records_ = recorded;
  define(wanted(parts.results), results);
  copies_[old] = results.back();
}

Slot ForwardSweep::enter_segment(Value loop, Value slot, std::int64_t length) {
  for (const BufferId old : plan_.replay_of(loop)->versioned) {
    const Buffer& one = function_.buffers[old];
    Copy& copy = buffers_[old];
    if (copy.first == Value::none) copy.id = build_.add_buffer({one.type, one.size * length});
    copy.first = Term(build_, slot) * static_cast<double>(one.size);
  }
  return {slot, length, build_.integer(0)};
}

void ForwardSweep::run_iteration(Value loop, Slot slot) {
  for (const Value parameter : function_.control(loop).parameters) record(parameter, slot);
  copy(function_.control(loop).body, slot);
}

Slot ForwardSweep::slot_in(Value loop, Slot around, Value index) {
  const std::vector<std::int64_t>& trips = plan_.trips_of(loop);
  const bool are_alike = std::ranges::count(trips, trips[0]) == std::ssize(trips);
  if (!are_alike && !first_slots_.contains(loop)) {
    std::vector<std::int64_t> firsts(trips.size());
    std::exclusive_scan(trips.begin(), trips.end(), firsts.begin(), std::int64_t{0});
    first_slots_[loop] = build_.add_table(firsts);
  }
  const Term first = are_alike ? Term(build_, around.index) * static_cast<double>(trips[0])
                               : Term(build_, build_.load(first_slots_.at(loop), around.index));
  around.index = first - Term(build_, (*this)[function_[loop][0]]) + Term(build_, index);
  around.count = std::max<std::int64_t>(1, std::reduce(trips.begin(), trips.end()));
  return around;
}

Value ForwardSweep::place_of(Slot slot) const {
  return Term(build_, slot.in_segment) * static_cast<double>(slot.count) + Term(build_, slot.index);
}

Value ForwardSweep::place_in(BufferId old, Value position) const {
  return buffers_[old].first == Value::none ? position : build_(Op::add, buffers_[old].first, position);
}

BufferId ForwardSweep::tape(Value old, Slot slot) {
  const auto [found, is_new] = tapes_.try_emplace(old);
  const Type type = function_[old].op == Op::loop ? Type::i64 : function_[old].type;
  if (is_new)
    found->second =
        build_.add_buffer({.type = type, .size = slot.segment_length * slot.count, .is_tape = true});
  return found->second;
}

void ForwardSweep::record(Value old, Slot slot) {
  if (records_ && plan_.is_taped(old)) build_.store(tape(old, slot), place_of(slot), copies_[old]);
}

void ForwardSweep::recall(const Region& region, const Values& parameters, Slot slot) {
  for (const Value parameter : parameters) recall(parameter, slot);
  for (const Value old : region.nodes) {
    recall(old, slot);
    if (!is_control(function_[old].op)) continue;
    for (const Value result : function_.control(old).results) recall(result, slot);
  }
}

void ForwardSweep::recall(Value old, Slot slot) {
  if (!plan_.is_needed(old)) return;
  if (!plan_.is_taped(old)) return copy_node(old);
  const Value value = build_.load(tape(old, slot), place_of(slot));
  copies_[old] = build_.type(value) == Type::i64 ? build_(Op::stale, value) : value;
}

void ForwardSweep::move_snapshot(Value loop, BufferId old, Slot slot, bool is_saving) {
  const Buffer& original = function_.buffers[old];
  if (original.rows) throw std::logic_error("a buffer with rows is overwritten after it is read");
  const auto [found, is_new] = snapshots_.try_emplace({loop, old});
  if (is_new)
    found->second = build_.add_buffer({original.type, original.size * slot.segment_length * slot.count});
  const BufferId snapshots = found->second;
  const Term first = Term(build_, place_of(slot)) * static_cast<double>(original.size);
  for_each(build_, build_.integer(original.size), [&](Term i) {
    if (is_saving) return build_.store(snapshots, first + i, build_.load(buffer(old), place_in(old, i)));
    build_.store(buffer(old), i, build_.load(snapshots, first + i));
  });
}

void ForwardSweep::while_replaying(Value loop, Slot slot, const std::function<void()>& action) {
  const Replay& replay = *plan_.replay_of(loop);
  std::set<BufferId> own(replay.snapshots.begin(), replay.snapshots.end());
  for (const Value node : replay.nodes) {
    if (function_[node].op == Op::store) own.insert(function_[node].immediate);
  }
  std::map<BufferId, Copy> outer;
  for (const BufferId old : own)
    outer[old] = std::exchange(buffers_[old], {build_.add_buffer(function_.buffers[old])});
  for (const BufferId old : replay.snapshots) move_snapshot(loop, old, slot, false);
  const Replay* outer_replay = std::exchange(replay_, &replay);
  action();
  replay_ = outer_replay;
  for (const auto& [old, copy] : outer) buffers_[old] = copy;
}

}  // namespace kernelc::gradient
