#include "compiler/solve/events/queue.hpp"

#include <algorithm>

#include "dsl/limits.hpp"

namespace kernelc::solve {
namespace {

constexpr std::int64_t action_field = 0;
constexpr std::int64_t time_field = 1;
constexpr std::int64_t first_capture_field = 2;

std::vector<const dsl::Action*> queueing_actions(const dsl::Model& model) {
  std::vector<const dsl::Action*> actions;
  for (const dsl::Action& action : model.actions) {
    if (action.queueing) actions.push_back(&action);
  }
  return actions;
}

bool is_persistent(const dsl::Action* action) { return action->queueing->is_persistent; }

// A `when` that is not persistent has lost its last firing by the time that it fires again.
std::int64_t room_for(std::span<const dsl::Action* const> actions) {
  return std::ssize(actions) +
         (std::ranges::any_of(actions, is_persistent) ? dsl::limits::queued_firings : 0);
}

std::int64_t most_captures(std::span<const dsl::Action* const> actions) {
  std::int64_t most = 0;
  for (const dsl::Action* action : actions) most = std::max(most, std::ssize(action->queueing->captures));
  return most;
}

}  // namespace

bool Queue::is_needed(const dsl::Model& model) { return !queueing_actions(model).empty(); }

Queue::Queue(Workspace& work)
    : work_(work),
      actions_(queueing_actions(work.ode.model())),
      capacity_(room_for(actions_)),
      width_(first_capture_field + most_captures(actions_)),
      entries_(work.tensors.allocate_buffer(work.lowering.real, {capacity_ * width_})),
      count_(work.flow, work.build.integer(0)),
      next_(work.flow, work.never()),
      draws_(work.flow, work.build.integer(0)) {
  work.tensors.assign(entries_, [&](Value) -> Value { return work.t0.like(0); });
}

// Lanes that are idle may ask for any entry.
Term Queue::field(Term entry, std::int64_t which) const {
  const Term row = greater(lesser(entry, static_cast<double>(capacity_ - 1)), 0);
  return work_.element(entries_, row * static_cast<double>(width_) + static_cast<double>(which));
}

void Queue::set_field(Term entry, std::int64_t which, Value value) {
  const Term row = greater(lesser(entry, static_cast<double>(capacity_ - 1)), 0);
  work_.tensors.write(entries_, row * static_cast<double>(width_) + static_cast<double>(which), value);
}

Queue::EntryTest Queue::by_action(ir::Type type, const std::function<Term(const dsl::Action&)>& value_of) {
  const Place table = work_.tensors.allocate_buffer(type, {std::ssize(actions_)});
  for (std::int64_t i = 0; i < std::ssize(actions_); ++i)
    work_.tensors.write(table, work_.build.integer(i), value_of(*actions_[i]));
  return [this, table](Term entry) {
    const Term action = work_.held(field(entry, action_field)).to(ir::Type::i64);
    return work_.element(table, greater(lesser(action, static_cast<double>(actions_.size() - 1)), 0));
  };
}

void Queue::for_each_entry(const std::function<void(Term)>& action) {
  work_.flow.repeat(work_.build.integer(0), *count_, false, [&](Value entry) { action(work_.term(entry)); });
}

void Queue::keep_if(const EntryTest& stays) {
  const Cell kept(work_.flow, work_.build.integer(0));
  next_.set(work_.never());
  for_each_entry([&](Term entry) {
    work_.flow.branch(stays(entry), [&] {
      next_.set(lesser(field(entry, time_field), *next_));
      for (std::int64_t i = 0; i < width_; ++i) set_field(*kept, i, field(entry, i));
      kept.set(*kept + 1);
    });
  });
  count_.set(*kept);
}

void Queue::cancel(const std::function<Term(const dsl::Action&)>& lasts) {
  if (std::ranges::all_of(actions_, is_persistent)) return;
  keep_if(by_action(ir::Type::boolean, [&](const dsl::Action& action) {
    return is_persistent(&action) ? work_.truth(true) : lasts(action);
  }));
}

Term Queue::evaluate(const dsl::Expr& value, lower::Environment& moment) {
  lower::Evaluator evaluator(work_.lowering, moment);
  const Value result = evaluator.tensors.read(evaluator.evaluate(value));
  work_.fail_on(evaluator.flow.fault());
  return work_.term(result);
}

void Queue::add(const dsl::Action& action, Term t, const Tensor& y) {
  const dsl::Queueing& queueing = *action.queueing;
  lower::Environment moment = work_.ode.at(t, y);
  const Term delay = queueing.delay != nullptr ? evaluate(*queueing.delay, moment) : t.like(0);
  const Term entry = *count_;
  work_.fail_on(work_.flow.deferring_fault([&] {
    if (queueing.delay != nullptr)
      work_.flow.raise(!(delay >= 0), Status::invalid,
                       {action.span, "the delay of a `when` must be 0 or more"});
    work_.flow.raise(entry >= static_cast<double>(capacity_), Status::too_many_events,
                     {action.span, "too many firings wait for their time at once"});
  }));
  work_.flow.branch(work_.is_sound(), [&] {
    const Term time = work_.progress(t) + delay;
    const auto position = std::ranges::find(actions_, &action) - actions_.begin();
    set_field(entry, action_field, t.like(static_cast<double>(position)));
    set_field(entry, time_field, time);
    for (std::int64_t i = 0; i < std::ssize(queueing.captures); ++i)
      set_field(entry, first_capture_field + i, evaluate(*queueing.captures[i]->definition, moment));
    count_.set(entry + 1);
    next_.set(lesser(time, *next_));
  });
}

Term Queue::draw_below(Term count) {
  const Value bits = work_.lowering.sampler.bits(work_.flow, nullptr, dsl::tie_break_name, *draws_);
  draws_.set(*draws_ + 1);
  const Term fraction = work_.term(lower::fraction_of(work_.build, bits, ir::Type::f64));
  return (fraction * count.to(ir::Type::f64)).to(ir::Type::i64);
}

// Equal priorities have equal chances. Those with none go in the order of firing.
Term Queue::choose(const EntryTest& is_due, const EntryTest& priority) {
  lower::Flow& flow = work_.flow;
  const Cell highest(flow, -work_.never());
  const Cell to_skip(flow, work_.build.integer(0));
  if (priority) {
    const Cell ties(flow, work_.build.integer(0));
    for_each_entry([&](Term entry) {
      const Term own = priority(entry);
      ties.set_if(is_due(entry) && own >= *highest, select(own > *highest, entry.like(1), *ties + 1));
      highest.set_if(is_due(entry) && own > *highest, own);
    });
    flow.branch(*ties > 1 && *highest > -work_.never(), [&] { to_skip.set(draw_below(*ties)); });
  }
  const Cell chosen(flow, work_.build.integer(-1));
  for_each_entry([&](Term entry) {
    const Term is_candidate = is_due(entry) && (priority ? priority(entry).is(*highest) : work_.truth(true));
    chosen.set_if(is_candidate && (*to_skip).is(0), entry);
    to_skip.set_if(is_candidate, *to_skip - 1);
  });
  return *chosen;
}

Queue::Firing Queue::take(Term t, const Tensor& y) {
  const Term reach = work_.progress(t) + work_.slack(t);
  const auto has_priority = [](const dsl::Action* action) { return action->queueing->priority != nullptr; };
  const Cell action(work_.flow, work_.build.integer(-1));
  std::vector<Cell> fields;
  while (std::ssize(fields) < width_) fields.emplace_back(work_.flow, t);
  work_.flow.branch(*next_ <= reach && work_.is_sound(), [&] {
    EntryTest priority;
    if (std::ranges::any_of(actions_, has_priority)) {
      lower::Environment moment = work_.ode.at(t, y);
      priority = by_action(t.type(), [&](const dsl::Action& own) {
        if (!has_priority(&own)) return -work_.never();
        return greater(work_.held(evaluate(*own.queueing->priority, moment)), -work_.never());
      });
    }
    const Term chosen = choose([&](Term entry) { return field(entry, time_field) <= reach; }, priority);
    for (std::int64_t i = time_field; i < width_; ++i) fields[i].set(field(chosen, i));
    action.set(by_action(ir::Type::i64, [&](const dsl::Action& own) {
      return work_.term(work_.build.integer(&own - work_.ode.model().actions.data()));
    })(chosen));
    keep_if([&](Term entry) { return !entry.is(chosen); });
  });
  Firing firing{*action, work_.progress(*fields[time_field])};
  for (const Cell& capture : std::span(fields).subspan(first_capture_field))
    firing.captures.push_back(*capture);
  return firing;
}

}  // namespace kernelc::solve
