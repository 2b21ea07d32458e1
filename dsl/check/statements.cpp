#include <algorithm>

#include "dsl/check/checker.hpp"

namespace kernelc::dsl {

// Every value passes through here, which is how a function learns whether it is whole and what it uses.
const Expr* Checker::noted(const Expr* value) {
  if (value == nullptr) {
    context_.failed = true;
    return value;
  }
  context_.turns = std::max(context_.turns, value->uses.turns);
  if (context_.function != nullptr) context_.function->uses.include(value->uses);
  return value;
}

Block Checker::check_block(const ast::Block& block) {
  const Scope scope(*this);
  Block out;
  for (const ast::Stmt& statement : block) check_statement(statement, out);
  return out;
}

void Checker::check_statement(const ast::Stmt& statement, Block& out) {
  const Override deeper(depth_, depth_ + 1);
  std::visit([&](const auto& node) { this->check_node(node, statement.span, out); }, statement.node);
}

std::optional<Type> Checker::declared_type(const ast::Binding& binding, Type fallback) {
  if (binding.type) {
    static const std::map<std::string_view, Kind> kinds = {
        {"real", Kind::real}, {"int", Kind::integer}, {"bool", Kind::boolean}, {"complex", Kind::complex}};
    const auto kind = kinds.find(binding.type->text);
    if (kind == kinds.end()) {
      error(binding.type->span, "unknown-name", fmt::format("there is no type `{}`", binding.type->text),
            "the types are `real`, `int`, `bool` and `complex`");
      return std::nullopt;
    }
    fallback.kind = kind->second;
  }
  if (!binding.shape.empty()) fallback.shape.clear();
  for (const ast::Expr* syntax : binding.shape) {
    const Expr* size = convert(check_eagerly(syntax), {Kind::integer}, syntax->span, "a size");
    const std::optional<std::int64_t> extent = require_constant(size, syntax->span, "the size of an array");
    if (!extent) return std::nullopt;
    if (*extent < 0) {
      error(syntax->span, "shape", fmt::format("an array cannot have {} elements", *extent),
            "a size is 0 or more");
      return std::nullopt;
    }
    fallback.shape.push_back(*extent);
  }
  return fallback;
}

// The declaration's value in its declared type; zero where none is written.
const Expr* Checker::declared_value(const ast::Declaration& declaration) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  const Expr* value = nullptr;
  {
    const Override drawing(context_.may_draw,
                           context_.may_draw || (context_.kernel != nullptr && keyword != "const"));
    value = note_draws(name.text,
                       keyword == "const" ? check_eagerly(declaration.value) : check(declaration.value));
  }
  if (value != nullptr && keyword != "let" && declaration.binding.shape.empty())
    value = sized(value, declaration.value->span, fmt::format("`{} {}`", keyword, name.text));
  Type type = value != nullptr ? value->type : Type{};
  const bool holds_reals = keyword == "param" || keyword == "state" || keyword == "var";
  if (holds_reals && type.kind == Kind::integer) type.kind = Kind::real;
  const std::optional<Type> declared = declared_type(declaration.binding, type);
  if (!declared) return nullptr;
  if (declaration.value == nullptr) {
    const Expr* zero = make_.constant(name.span, {std::min(declared->kind, Kind::real)}, {Number()});
    return make_.fill(make_.promote(zero, declared->kind), declared->shape);
  }
  return convert(value, *declared, declaration.value->span, fmt::format("`{}`", name.text));
}

const Expr* Checker::name_value(ast::Name name, const Expr* value) {
  if (value == nullptr || value->constant() != nullptr) return value;
  return make_.reference(make_.variable(name.text, name.span, Variable::Role::named, value->type, value));
}

void Checker::check_node(const ast::Declaration& declaration, Span span, Block& out) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  const bool is_var = keyword == "var";
  if (is_var && context_.among_equations()) {
    return declare(name,
                   error(span, "misplaced", "a model's `var` stands at its top level",
                         "among equations, name a value with `let`, or move the statements into a `fn`"));
  }
  if (!is_var && keyword != "let" && keyword != "const") {
    return declare(name, error(span, "misplaced",
                               fmt::format("`{}` stands only at the top level of a model{}", keyword,
                                           keyword == "state" ? "" : " or a kernel"),
                               context_.kernel != nullptr && keyword != "let"
                                   ? "here, keep a value that changes in a `var`, and name others with `let`"
                                   : "here, name a value with `let`"));
  }
  const Override lazily(lazy_, lazy_ || context_.among_equations());
  const Expr* value = declared_value(declaration);
  if (value == nullptr || (!is_var && value->constant() != nullptr)) return declare(name, value);
  const Variable::Role role = context_.among_equations() ? Variable::Role::deferred : Variable::Role::bound;
  const Variable* variable =
      make_.variable(name.text, name.span, is_var ? Variable::Role::assigned : role, value->type);
  out.push_back({Declare{variable, value}});
  declare(name, make_.reference(variable));
}

const Variable* Checker::assignment_target(const ast::Assignment& assignment) {
  const ast::Name name = assignment.target;
  if (assignment.is_equation && context_.in_action) {
    return error(name.span, "misplaced", "an action changes values, not equations",
                 "set a `var` here, and use it in the equation");
  }
  if (assignment.is_equation != context_.among_equations()) {
    if (assignment.is_equation)
      return error(name.span, "misplaced", "an equation stands only in a model",
                   context_.kernel != nullptr ? "to solve it, write `model` in place of `kernel`"
                                              : "return the derivative instead");
    broken_names_.insert(name.text);
    std::string hint = fmt::format("declare it, as in `param {0} = ...` or `let {0} = ...`", name.text);
    if (find_local(name.text) != nullptr) {
      hint = fmt::format(
          "write `{}' = ...` for a state's derivative; a state or a `var` can be set in "
          "`when condition {{ ... }}`",
          name.text);
    } else if (name.text.starts_with('d') && find_local(name.text.substr(1)) != nullptr) {
      hint = fmt::format("the derivative of `{0}` is written `{0}' = ...`", name.text.substr(1));
    }
    return error(name.span, "misplaced", "a model has equations, and assignments only in a `when` or an `at`",
                 std::move(hint));
  }
  const Expr* target = noted(check_node(name, name.span));
  if (target == nullptr) return nullptr;
  const auto* reference = std::get_if<Reference>(&target->node);
  const Variable* variable = reference != nullptr ? reference->variable : nullptr;
  if (assignment.is_equation) {
    const auto state = state_positions_.find(variable);
    if (state != state_positions_.end()) return context_.model->states[state->second].derivative;
    return error(name.span, "not-assignable", fmt::format("`{}` is not a state", name.text),
                 "only what is declared with `state` has an equation");
  }
  if (variable != nullptr &&
      (variable->role == Variable::Role::assigned || variable->role == Variable::Role::state))
    return variable;
  return error(name.span, "not-assignable", fmt::format("`{}` cannot change", name.text),
               "declare a `var` to hold what changes");
}

void Checker::check_node(const ast::Assignment& assignment, Span span, Block& out) {
  const Variable* variable = assignment_target(assignment);
  const Expr* value = nullptr;
  {
    const Override drawing(context_.may_draw, context_.kernel != nullptr);
    value = note_draws(assignment.target.text, check(assignment.value));
  }
  if (variable == nullptr) return;
  Assign result{variable, {}, nullptr, span};
  Type type = variable->type;
  if (!assignment.subscripts.empty()) {
    auto subscripts = check_subscripts(type, assignment.subscripts);
    if (!subscripts) return;
    result.subscripts = std::move(*subscripts);
    type.shape = selected_shape(result.subscripts);
  }
  result.value = convert(value, type, assignment.value->span, "the left side");
  if (result.value != nullptr) out.push_back({std::move(result)});
}

// After a `break`, `continue` or `return` that may have been taken, what follows is lazy too. A function's
// `lazy_` is restored when it ends.
void Checker::check_node(const ast::If& branch, Span /*span*/, Block& out) {
  const Expr* condition = check_condition(branch.condition);
  const bool was_lazy = std::exchange(lazy_, true);
  out.push_back({If{condition, check_block(branch.then_block), check_block(branch.else_block)}});
  lazy_ = was_lazy || context_.has_result || (context_.loop_jumps != nullptr && *context_.loop_jumps);
}

void Checker::check_node(const ast::For& loop, Span /*span*/, Block& out) {
  const std::optional<Bounds> bounds = check_bounds(loop.range);
  if (bounds && context_.function != nullptr)
    context_.function->uses.open_loop |= Iteration{nullptr, bounds->first, bounds->end}.is_open();
  bool jumps = false;
  const Override inside(context_.loop_jumps, &jumps);
  const Override rolled_if_possible(eager_turns_, std::int64_t{0});
  std::optional<For> as_loop;
  iterate(
      loop.variable, bounds, false,
      [&](Iteration iteration) {
        const Override counted_apart(context_.turns, std::int64_t{1});
        as_loop = For{iteration, check_block(loop.body), bounds ? iteration.turns(context_.turns) : 1};
        return !jumps;
      },
      [&] {
        as_loop.reset();
        std::ranges::move(check_block(loop.body), std::back_inserter(out));
      });
  if (as_loop) context_.turns = std::max(context_.turns, as_loop->turns);
  if (as_loop) out.push_back({std::move(*as_loop)});
  lazy_ |= context_.has_result;
}

void Checker::check_node(const ast::While& loop, Span span, Block& out) {
  if (context_.among_equations()) {
    error(span, "misplaced", "`while` stands only in a function, an action or a kernel",
          "to repeat equations, use `for`");
    return;
  }
  if (context_.function != nullptr) context_.function->uses.open_loop = true;
  context_.turns = Uses::countless;
  const Expr* condition = check_condition(loop.condition);
  bool jumps = false;
  const Override inside(context_.loop_jumps, &jumps);
  const bool was_lazy = std::exchange(lazy_, true);
  out.push_back({While{condition, check_block(loop.body)}});
  lazy_ = was_lazy || context_.has_result;
}

void Checker::check_node(const ast::Jump& jump, Span span, Block& out) {
  if (context_.among_equations() || context_.loop_jumps == nullptr) {
    error(
        span, "misplaced",
        fmt::format("`{}` stands only in a function's loop, an action's or a kernel's", sources_.text(span)),
        "use `if` to skip statements");
    return;
  }
  *context_.loop_jumps = true;
  out.push_back({Jump{jump.leaves_loop}});
}

void Checker::check_node(const ast::Return& result, Span span, Block& out) {
  if (context_.function == nullptr) {
    error(span, "misplaced", "`return` stands only in a function",
          "give a result with `output name = value`");
    return;
  }
  const Expr* value = check(result.value);
  const bool is_the_only =
      !context_.has_result && &result == std::get_if<ast::Return>(&context_.body->back().node);
  if (!is_the_only) value = sized(value, result.value->span, "the value of a function with several ways out");
  if (value == nullptr) return;
  Type& type = context_.function->result;
  if (!std::exchange(context_.has_result, true)) type = value->type;
  if (type.shape != value->type.shape ||
      (type.kind == Kind::boolean) != (value->type.kind == Kind::boolean)) {
    error(result.value->span, "type",
          fmt::format("this returns `{}`, where an earlier `return` gives `{}`", to_string(value->type),
                      to_string(type)),
          "every `return` of a function gives the same type and shape");
    return;
  }
  type.kind = std::max(type.kind, value->type.kind);
  out.push_back({Return{value}});
}

void Checker::check_node(const ast::Solve& /*solve*/, Span span, Block& /*out*/) {
  error(span, "misplaced", "`solve` stands only at the top level of a model",
        context_.kernel != nullptr ? "a kernel has none; its `max_steps` is an input" : "move it there");
}

void Checker::check_node(const ast::Broken& broken, Span /*span*/, Block& /*out*/) {
  context_.failed = true;
  if (!broken.name) return;
  broken_names_.insert(broken.name->text);
  if (find_local(broken.name->text) == nullptr) declare(*broken.name, nullptr);
}

}  // namespace kernelc::dsl
