#include "compiler/lower/flow.hpp"

#include <algorithm>
#include <utility>

namespace kernelc::lower {

Flow::Frame::Frame(Flow& flow) : flow_(flow), outer_floor_(std::exchange(flow.floor_, flow.slots_.size())) {}

Flow::Frame::~Frame() { flow_.slots_.resize(std::exchange(flow_.floor_, outer_floor_)); }

Flow::Slot Flow::add_slot(Value initial) {
  slots_.push_back(initial);
  return slots_.size() - 1;
}

Values Flow::save() const {
  Values saved = {fault_, iterations_};
  saved.insert(saved.end(), draws_.begin(), draws_.end());
  saved.insert(saved.end(), slots_.begin() + static_cast<std::ptrdiff_t>(floor_), slots_.end());
  return saved;
}

void Flow::restore(std::span<const Value> saved) {
  fault_ = saved[0];
  iterations_ = saved[1];
  std::ranges::copy(saved.subspan(2, draws_.size()), draws_.begin());
  slots_.resize(floor_);
  std::ranges::copy(saved.subspan(2 + draws_.size()), std::back_inserter(slots_));
}

void Flow::branch(Value condition, const Action& chosen, const Action& otherwise) {
  const Values before = save();
  Values after;
  const auto arm = [&](const Action& action) {
    restore(before);
    action();
    after = save();
    after.resize(before.size());
    return build.parts(after);
  };
  const Values results = build.branch(condition, [&] { return arm(chosen); }, [&] { return arm(otherwise); });
  restore(build.paired(results, after));
}

Value Flow::choose(Value condition, const std::function<Value()>& chosen,
                   const std::function<Value()>& otherwise) {
  const Frame frame(*this);
  const Slot result = add_slot(build.boolean(false));
  const auto set = [&](Value value) { slots_[result] = value; };
  branch(condition, [&] { set(chosen()); }, [&] { set(otherwise()); });
  return slots_[result];
}

void Flow::carry(std::optional<Slot> go,
                 const std::function<Values(const Values&, const ir::Builder::LoopBody&)>& loop,
                 const std::function<void(Value)>& iteration) {
  const std::size_t slot_count = slots_.size();
  const auto carried = [&] {
    slots_.resize(slot_count);
    Values values = save();
    values.insert(values.begin(), go ? slots_[*go] : build.boolean(true));
    return values;
  };
  const Values initial = carried();
  const Value outer_has_failed = loop_has_failed_;
  const Values parts = loop(build.parts(initial), [&](Value index, const Values& parameters) {
    const Values values = build.paired(parameters, initial);
    restore(std::span(values).subspan(1));
    if (go) slots_[*go] = build.boolean(true);
    if (index != Value::none) loop_has_failed_ = build(Op::logical_not, is_sound());
    iteration(index);
    return build.parts(carried());
  });
  loop_has_failed_ = outer_has_failed;
  const Values results = build.paired(parts, initial);
  restore(std::span(results).subspan(1));
  if (go) slots_[*go] = results[0];
}

void Flow::repeat(Value first, Value end, bool unroll, const std::function<void(Value)>& iteration,
                  std::optional<Slot> go) {
  if (!unroll || !build.known(first) || !build.known(end)) {
    return carry(
        go, [&](const Values& initial, const auto& body) { return build.loop(first, end, initial, body); },
        iteration);
  }
  const std::size_t slot_count = slots_.size();
  for (std::int64_t i = build.known(first)->bits; i < build.known(end)->bits; ++i) {
    if (go) {
      branch(slots_[*go], [&] { iteration(build.integer(i)); });
    } else {
      iteration(build.integer(i));
    }
    slots_.resize(slot_count);
  }
}

void Flow::steps(Slot go, const Action& step) {
  carry(
      go, [&](const Values& initial, const auto& body) { return build.steps(initial, body); },
      [&](Value) { step(); });
}

void Flow::raise(Value condition, Status status, FaultSites::Site site) {
  if (condition == build.boolean(false)) return;
  const ir::Origin::Part outer = std::exchange(build.origin.part, ir::Origin::Part::fault);
  const Value fault = build.select(condition, build.integer(sites_.add(status, site)), build.integer(0));
  build.origin.part = outer;
  inherit(fault);
}

void Flow::inherit(Value fault) {
  const Value none = build.integer(0);
  if (fault != none && fault != fault_) fault_ = build.select(build(Op::equal, fault_, none), fault, fault_);
}

Value Flow::take_fault() { return std::exchange(fault_, build.integer(0)); }

Value Flow::take_status() {
  const Value fault = take_fault();
  return build(Op::bit_and, fault, build.integer(FaultSites::status_mask));
}

Value Flow::deferring_fault(const Action& action) {
  const Value earlier = take_fault();
  action();
  return std::exchange(fault_, earlier);
}

Value Flow::is_sound() {
  const Value has_none = build(Op::equal, fault_, build.integer(0));
  return build(Op::bit_and, has_none, build(Op::logical_not, loop_has_failed_));
}

Value Flow::deferring_iterations(const Action& action) {
  const Value earlier = std::exchange(iterations_, build.integer(0));
  action();
  return std::exchange(iterations_, earlier);
}

Value Flow::take_draws(std::size_t stream, std::int64_t count) {
  return std::exchange(draws_[stream], build(Op::add, draws_[stream], build.integer(count)));
}

}  // namespace kernelc::lower
