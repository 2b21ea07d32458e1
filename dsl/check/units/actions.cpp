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
  action.body = statements_.check_action(when.body);
  return action;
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
