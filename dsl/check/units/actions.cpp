#include "dsl/check/units/actions.hpp"

#include <fmt/format.h>

namespace kernelc::dsl {

Action Actions::check_trigger(const ast::Trigger& trigger) {
  return {.condition = expressions_.check_condition(trigger.condition),
          .guard = trigger.guard != nullptr ? expressions_.check_condition(trigger.guard) : nullptr,
          .span = trigger.condition->span};
}

Action Actions::check_when(const ast::When& when) {
  Action action = check_trigger(when.trigger);
  action.fires_at_start = when.fires_at_start;
  const Scopes::Nested scope(scopes_);
  if (when.delay != nullptr || when.priority != nullptr || !when.is_persistent || !when.captures.empty())
    action.queueing = check_queueing(when);
  action.body = statements_.check_action(when.body);
  return action;
}

// Declares the captures, but only once all are checked: each may hide the name that it is the value of.
Queueing Actions::check_queueing(const ast::When& when) {
  Queueing queueing{.delay = expressions_.check_real(when.delay, "a delay"),
                    .priority = expressions_.check_real(when.priority, "a priority"),
                    .is_persistent = when.is_persistent};
  if (queueing.delay != nullptr && queueing.delay->constant() != nullptr &&
      queueing.delay->constant()->elements[0].to_f64() < 0)
    report_.error(when.delay->span, "range", "a delay must be 0 or more",
                  "an action cannot precede its cause");
  for (const auto& [name, value] : when.captures) {
    queueing.captures.push_back(make_.variable(name.text, name.span, Variable::Role::bound, {},
                                               expressions_.check_real(value, "a value of `with`")));
  }
  for (std::size_t i = 0; i < when.captures.size(); ++i) {
    const Variable* capture = queueing.captures[i];
    scopes_.declare(when.captures[i].key,
                    capture->definition != nullptr ? make_.reference(capture) : nullptr);
  }
  return queueing;
}

Action Actions::check_at(const ast::At& at, Span span) {
  const Scopes::Nested scope(scopes_);
  const ast::Name name = at.clause ? at.clause->variable : ast::Name{"", span};
  const Variable* index = make_.variable(name.text, name.span, Variable::Role::bound, {Kind::integer});
  std::optional<Bounds> bounds = Bounds{make_.integer(span, 0), make_.integer(span, 1)};
  if (at.clause) {
    bounds = expressions_.check_bounds(at.clause->range);
    if (bounds && (bounds->first->uses.solution || bounds->end->uses.solution))
      report_.error(at.clause->range->span, "misplaced",
                    "the range of an `at` cannot use a state, a `var` or `t`",
                    "make it of params and constants");
    scopes_.declare(name, make_.reference(index));
  }
  const Expr* time = check_times(at.times);
  if (time != nullptr && !time->type.is_scalar() && at.clause) {
    report_.error(at.times->span, "shape", "with a `for`, an `at` takes one time in each turn",
                  "index the times, or leave the `for` out");
  } else if (time != nullptr && !time->type.is_scalar()) {
    const Expr* times = make_.named(name, time);
    bounds->end = make_.extent(span, times, 0);
    time = make_.index(span, times, {{make_.reference(index), 1, false}});
  }
  return {.iteration = bounds ? Iteration{index, bounds->first, bounds->end} : Iteration{},
          .time = time,
          .body = statements_.check_action(at.body),
          .span = at.times->span};
}

const Expr* Actions::check_times(const ast::Expr* syntax) {
  const Expr* times = expressions_.check(syntax);
  if (times == nullptr) return nullptr;
  if (times->uses.solution || times->uses.derivative) {
    return report_.error(syntax->span, "misplaced", "the times of an `at` cannot use a state, a `var` or `t`",
                         "make them of params and constants; `when t >= ...` takes any time");
  }
  if (times->type.shape.size() > 1) {
    return report_.error(syntax->span, "shape", fmt::format("times cannot be `{}`", to_string(times->type)),
                         "give one time, or a vector");
  }
  if (!times->type.is_scalar() && times->constant() == nullptr) {
    const Reporter::Mark start = report_.mark();
    const Expr* folded = expressions_.check_eagerly(syntax);
    report_.rewind(start);
    if (folded != nullptr && folded->constant() != nullptr) times = folded;
  }
  return operations_.convert(times, {Kind::real, times->type.shape}, syntax->span, "a time");
}

}  // namespace kernelc::dsl
