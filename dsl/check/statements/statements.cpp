#include "dsl/check/statements/statements.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::dsl {

void Statements::check_statement(const ast::Stmt& statement, Block& out) {
  const auto deeper = expressions_.go_deeper();
  std::visit([&](const auto& node) { this->check_node(node, statement.span, out); }, statement.node);
}

Block Statements::check_block(const ast::Block& block) {
  const Scopes::Nested scope(scopes_);
  Block out;
  for (const ast::Stmt& statement : block) check_statement(statement, out);
  return out;
}

Block Statements::check_skippable(const ast::Block& block) {
  const auto lazily = folding_.lazily();
  return check_block(block);
}

Statements::FunctionBlock Statements::check_function(const ast::Block& block) {
  const Override inside(frame_, Frame{});
  const auto as_at_call = folding_.lazily(false);
  Block statements = check_block(block);
  return {std::move(statements), frame_.result};
}

Block Statements::check_action(const ast::Block& block) {
  const Override inside(frame_, Frame{.is_action = true});
  const auto drawing = draws_.enter_action();
  const auto as_before = folding_.lazily(false);
  return check_block(block);
}

void Statements::check_node(const ast::Declaration& declaration, Span span, Block& out) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  const bool is_var = keyword == "var";
  if (is_var && among_equations()) {
    return scopes_.declare(
        name, report_.error(span, "misplaced", "a model's `var` stands at its top level",
                            "among equations, name a value with `let`, or move the statements into a `fn`"));
  }
  if (!is_var && keyword != "let" && keyword != "const") {
    return scopes_.declare(
        name, report_.error(span, "misplaced",
                            fmt::format("`{}` stands only at the top level of a model{}", keyword,
                                        keyword == "state" || keyword == "noise" ? "" : " or a kernel"),
                            scopes_.is_in(BodyKind::kernel) && keyword != "let"
                                ? "here, keep a value that changes in a `var`, and name others with `let`"
                                : "here, name a value with `let`"));
  }
  const auto lazily = folding_.lazily(among_equations());
  const Expr* value = declarations_.declared_value(declaration);
  if (value == nullptr || (!is_var && value->constant() != nullptr)) return scopes_.declare(name, value);
  const Variable::Role role = among_equations() ? Variable::Role::deferred : Variable::Role::bound;
  const Variable* variable = make_.variable(name.text, name.span, is_var ? Variable::Role::assigned : role,
                                            value->type, is_var ? nullptr : value);
  out.push_back({Declare{variable, value}});
  scopes_.declare(name, make_.reference(variable));
}

const Variable* Statements::assignment_target(const ast::Assignment& assignment) {
  const ast::Name name = assignment.target;
  if (assignment.is_equation && frame_.is_action) {
    return report_.error(name.span, "misplaced", "an action changes values, not equations",
                         "set a `var` here, and use it in the equation");
  }
  if (assignment.is_equation != among_equations()) {
    if (assignment.is_equation)
      return report_.error(name.span, "misplaced", "an equation stands only in a model",
                           scopes_.is_in(BodyKind::kernel) ? "to solve it, write `model` in place of `kernel`"
                                                           : "return the derivative instead");
    unknown_.excuse(name.text);
    std::string hint = fmt::format("declare it, as in `param {0} = ...` or `let {0} = ...`", name.text);
    if (scopes_.find_local(name.text) != nullptr) {
      hint = fmt::format(
          "write `{}' = ...` for a state's derivative; a state or a `var` can be set in "
          "`when condition {{ ... }}`",
          name.text);
    } else if (name.text.starts_with('d') && scopes_.find_local(name.text.substr(1)) != nullptr) {
      hint = fmt::format("the derivative of `{0}` is written `{0}' = ...`", name.text.substr(1));
    }
    return report_.error(name.span, "misplaced",
                         "a model has equations, and assignments only in a `when` or an `at`",
                         std::move(hint));
  }
  const Expr* target = expressions_.check_name(name);
  if (target == nullptr) return nullptr;
  const auto* reference = std::get_if<Reference>(&target->node);
  const Variable* variable = reference != nullptr ? reference->variable : nullptr;
  if (assignment.is_equation) {
    const Local* local = scopes_.find_local(name.text);
    if (local != nullptr && local->derivative != nullptr) return local->derivative;
    return report_.error(name.span, "not-assignable", fmt::format("`{}` is not a state", name.text),
                         "only what is declared with `state` has an equation");
  }
  if (variable != nullptr &&
      (variable->role == Variable::Role::assigned || variable->role == Variable::Role::state))
    return variable;
  return report_.error(name.span, "not-assignable", fmt::format("`{}` cannot change", name.text),
                       "declare a `var` to hold what changes");
}

void Statements::check_node(const ast::Assignment& assignment, Span span, Block& out) {
  const Variable* variable = assignment_target(assignment);
  const Expr* value = nullptr;
  {
    const auto drawing = draws_.allow(draws_.is_among_statements());
    value = expressions_.check(assignment.value);
    draws_.note(assignment.target.text, value);
  }
  if (variable == nullptr) return;
  Assign result{variable, {}, nullptr, span};
  Type type = variable->type;
  if (!assignment.subscripts.empty()) {
    auto subscripts = expressions_.check_subscripts(type, assignment.subscripts);
    if (!subscripts) return;
    result.subscripts = std::move(*subscripts);
    type.shape = selected_shape(result.subscripts);
  }
  result.value = operations_.convert(value, type, assignment.value->span, "the left side");
  if (result.value != nullptr) out.push_back({std::move(result)});
}

void Statements::check_node(const ast::Constraint& constraint, Span span, Block& out) {
  if (!among_equations()) {
    report_.error(span, "misplaced", "a constraint stands only among a model's equations",
                  "to compare two values, write `a == b`");
  } else if (const Expr* value = check_residual(constraint)) {
    out.push_back({Constraint{value}});
  }
}

// `Reactions` makes the equations.
void Statements::check_node(const ast::Reaction& /*reaction*/, Span span, Block& /*out*/) {
  if (among_equations()) return;
  report_.error(span, "misplaced", "a reaction stands only among a model's equations", "move it there");
}

const Expr* Statements::check_residual(const ast::Constraint& constraint) {
  const Span span = constraint.value->span;
  const Expr* value = operations_.sized(expressions_.check(constraint.value), span, "a constraint");
  return value != nullptr ? operations_.convert(value, {Kind::real, value->type.shape}, span, "a constraint")
                          : nullptr;
}

// After a `break`, `continue` or `return` that may have been taken, what follows is lazy too.
void Statements::check_node(const ast::If& branch, Span /*span*/, Block& out) {
  const Expr* condition = expressions_.check_condition(branch.condition);
  out.push_back({If{condition, check_skippable(branch.then_block), check_skippable(branch.else_block)}});
  folding_.become_lazy_if(frame_.result.has_value() || (frame_.loop_jumps != nullptr && *frame_.loop_jumps));
}

void Statements::check_node(const ast::For& loop, Span /*span*/, Block& out) {
  const std::optional<Bounds> bounds = expressions_.check_bounds(loop.range);
  if (bounds && Iteration{nullptr, bounds->first, bounds->end}.is_open()) tally_.add_open_loop();
  bool jumps = false;
  const Override inside(frame_.loop_jumps, &jumps);
  const auto rolled_if_possible = folding_.eagerly(0);
  std::optional<For> as_loop;
  unroller_.iterate(
      loop.variable, bounds, false,
      [&](Iteration iteration) {
        const auto counted_apart = tally_.count_turns_apart();
        as_loop = For{iteration, check_block(loop.body), bounds ? iteration.turns(tally_.total().turns) : 1};
        return !jumps;
      },
      [&] {
        as_loop.reset();
        std::ranges::move(check_block(loop.body), std::back_inserter(out));
      });
  if (as_loop) tally_.add_turns(as_loop->turns);
  if (as_loop) out.push_back({std::move(*as_loop)});
  folding_.become_lazy_if(frame_.result.has_value());
}

void Statements::check_node(const ast::While& loop, Span span, Block& out) {
  if (among_equations()) {
    report_.error(span, "misplaced", "`while` stands only in a function, an action or a kernel",
                  "to repeat equations, use `for`");
    return;
  }
  tally_.add_open_loop();
  tally_.add_turns(Uses::countless);
  const Expr* condition = expressions_.check_condition(loop.condition);
  bool jumps = false;
  const Override inside(frame_.loop_jumps, &jumps);
  out.push_back({While{condition, check_skippable(loop.body)}});
  folding_.become_lazy_if(frame_.result.has_value());
}

void Statements::check_node(const ast::Jump& jump, Span span, Block& out) {
  if (among_equations() || frame_.loop_jumps == nullptr) {
    report_.error(
        span, "misplaced",
        fmt::format("`{}` stands only in a function's loop, an action's or a kernel's", sources_.text(span)),
        "use `if` to skip statements");
    return;
  }
  *frame_.loop_jumps = true;
  out.push_back({Jump{jump.leaves_loop}});
}

void Statements::check_node(const ast::Return& result, Span span, Block& out) {
  if (!scopes_.is_in(BodyKind::function)) {
    report_.error(span, "misplaced", "`return` stands only in a function",
                  "give a result with `output name = value`");
    return;
  }
  const Expr* value = expressions_.check(result.value);
  const bool is_the_only =
      !frame_.result && &result == std::get_if<ast::Return>(&scopes_.body().statements->back().node);
  if (!is_the_only)
    value = operations_.sized(value, result.value->span, "the value of a function with several ways out");
  if (value == nullptr) return;
  if (!frame_.result) frame_.result = value->type;
  Type& type = *frame_.result;
  if (type.shape != value->type.shape ||
      (type.kind == Kind::boolean) != (value->type.kind == Kind::boolean)) {
    report_.error(result.value->span, "type",
                  fmt::format("this returns `{}`, where an earlier `return` gives `{}`",
                              to_string(value->type), to_string(type)),
                  "every `return` of a function gives the same type and shape");
    return;
  }
  type.kind = std::max(type.kind, value->type.kind);
  out.push_back({Return{value}});
}

void Statements::check_node(const ast::Solve& /*solve*/, Span span, Block& /*out*/) {
  report_.error(
      span, "misplaced", "`solve` stands only at the top level of a model",
      scopes_.is_in(BodyKind::kernel) ? "a kernel has none; its `max_steps` is an input" : "move it there");
}

void Statements::refuse_action(Span keyword) {
  report_.error(keyword, "misplaced",
                fmt::format("`{}` stands only at the top level of a model", sources_.text(keyword)),
                scopes_.is_in(BodyKind::model) ? "move it there; its block may hold `if` and `for`"
                                               : "test a condition with `if`");
}

void Statements::check_node(const ast::When& /*when*/, Span span, Block& /*out*/) { refuse_action(span); }

void Statements::check_node(const ast::At& /*at*/, Span span, Block& /*out*/) { refuse_action(span); }

void Statements::check_node(const ast::Stop& stop, Span span, Block& out) {
  if (frame_.is_action) return out.push_back({Stop{stop.fails ? std::optional(span) : std::nullopt}});
  const std::string_view word = stop.fails ? "fail" : "stop";
  report_.error(span, "misplaced", fmt::format("`{}` stands only in the block of a `when` or an `at`", word),
                scopes_.is_in(BodyKind::model) ? fmt::format("as in `when height < 0 {{ {} }}`", word)
                                               : "leave a loop with `break`");
}

void Statements::check_node(const ast::Broken& broken, Span /*span*/, Block& /*out*/) {
  report_.fail_silently();
  if (!broken.name) return;
  unknown_.excuse(broken.name->text);
  if (scopes_.find_local(broken.name->text) == nullptr) scopes_.declare(*broken.name, nullptr);
}

}  // namespace kernelc::dsl
