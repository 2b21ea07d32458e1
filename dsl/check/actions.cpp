#include "dsl/check/checker.hpp"

namespace kernelc::dsl {

bool Checker::may_add_action(Span keyword) {
  if (context_.model != nullptr && context_.scopes.size() == 1) return true;
  error(keyword, "misplaced",
        fmt::format("`{}` stands only at the top level of a model", sources_.text(keyword)),
        context_.model != nullptr ? "move it there; its block may hold `if` and `for`"
                                  : "test a condition with `if`");
  return false;
}

void Checker::add_action(Action action, const ast::Block& body) {
  const Override inside(context_.in_action, true);
  const Override as_before(lazy_, lazy_);
  action.body = check_block(body);
  context_.model->actions.push_back(std::move(action));
}

// A scalar or a vector of reals, which is a constant if it can be.
const Expr* Checker::check_times(const ast::Expr* syntax) {
  const Expr* times = check(syntax);
  if (times == nullptr) return nullptr;
  if (times->uses.solution || times->uses.derivative) {
    return error(syntax->span, "misplaced", "the times of an `at` cannot use a state, a `var` or `t`",
                 "make them of params and constants; `when t >= ...` takes any time");
  }
  if (times->type.shape.size() > 1) {
    return error(syntax->span, "shape", fmt::format("times cannot be `{}`", to_string(times->type)),
                 "give one time, or a vector");
  }
  if (!times->type.is_scalar() && times->constant() == nullptr) {
    const std::size_t reported = diagnostics_.all().size();
    const bool had_failed = context_.failed;
    const Expr* folded = check_eagerly(syntax);
    diagnostics_.keep_first(reported);
    context_.failed = had_failed;
    if (folded != nullptr && folded->constant() != nullptr) times = folded;
  }
  return convert(times, {Kind::real, times->type.shape}, syntax->span, "a time");
}

void Checker::check_node(const ast::When& when, Span span, Block& /*out*/) {
  if (may_add_action(span)) add_action({.condition = check_condition(when.condition)}, when.body);
}

void Checker::check_node(const ast::At& at, Span span, Block& /*out*/) {
  if (!may_add_action(span)) return;
  const Scope scope(*this);
  const ast::Name name = at.clause ? at.clause->variable : ast::Name{"", span};
  const Variable* index = make_.variable(name.text, name.span, Variable::Role::bound, {Kind::integer});
  std::optional<Bounds> bounds = Bounds{make_.integer(span, 0), make_.integer(span, 1)};
  if (at.clause) {
    bounds = check_bounds(at.clause->range);
    if (bounds && (bounds->first->uses.solution || bounds->end->uses.solution))
      error(at.clause->range->span, "misplaced", "the range of an `at` cannot use a state, a `var` or `t`",
            "make it of params and constants");
    declare(name, make_.reference(index));
  }
  const Expr* time = check_times(at.times);
  if (time != nullptr && !time->type.is_scalar() && at.clause) {
    error(at.times->span, "shape", "with a `for`, an `at` takes one time in each turn",
          "index the times, or leave the `for` out");
  } else if (time != nullptr && !time->type.is_scalar()) {
    const Expr* times = name_value(name, time);
    bounds->end = make_.extent(span, times, 0);
    time = make_.index(span, times, {{make_.reference(index), 1, false}});
  }
  add_action({.iteration = bounds ? Iteration{index, bounds->first, bounds->end} : Iteration{}, .time = time},
             at.body);
}

void Checker::check_node(const ast::Stop& /*stop*/, Span span, Block& out) {
  if (context_.in_action) return out.push_back({Stop{}});
  error(span, "misplaced", "`stop` stands only in the block of a `when` or an `at`",
        context_.model != nullptr ? "as in `when height < 0 { stop }`" : "leave a loop with `break`");
}

}  // namespace kernelc::dsl
