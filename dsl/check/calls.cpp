#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {
namespace {

bool may_break(const ast::Stmt& statement) {
  if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
    return std::ranges::any_of(branch->then_block, may_break) ||
           std::ranges::any_of(branch->else_block, may_break);
  }
  const auto* jump = std::get_if<ast::Jump>(&statement.node);
  return jump != nullptr && jump->leaves_loop;
}

bool always_returns(const ast::Block& block) {
  return std::ranges::any_of(block, [](const ast::Stmt& statement) {
    if (const auto* loop = std::get_if<ast::While>(&statement.node)) {
      const auto* literal = std::get_if<ast::Literal>(&loop->condition->node);
      return literal != nullptr && literal->text == "true" && std::ranges::none_of(loop->body, may_break);
    }
    if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
      return always_returns(branch->then_block) && always_returns(branch->else_block);
    }
    return std::holds_alternative<ast::Return>(statement.node) ||
           std::holds_alternative<ast::Broken>(statement.node);
  });
}

// A constant argument is built into the instance, where it can give a size. A table is better passed.
bool is_built_in(const Expr* argument) {
  constexpr std::int64_t largest = 256;
  return argument->constant() != nullptr && argument->type.size() <= largest;
}

std::string instance_key(const std::vector<const Expr*>& arguments) {
  std::string key;
  for (const Expr* argument : arguments) {
    key += ';' + to_string(argument->type);
    if (!is_built_in(argument)) continue;
    key += '=';
    for (const Number& number : argument->constant()->elements)
      key += fmt::format("{}~{},", number.value.get_str(), number.radius);
  }
  return key;
}

}  // namespace

Checker::Exprs Checker::check_all(const std::vector<const ast::Expr*>& syntax) {
  Exprs values;
  for (const ast::Expr* item : syntax) values.push_back(check(item));
  return values;
}

bool Checker::count_matches(ast::Name function, std::size_t given, std::size_t wanted) {
  if (given == wanted) return true;
  error(function.span, "arguments",
        fmt::format("`{}` takes {} argument{}, but gets {}", function.text, wanted, wanted == 1 ? "" : "s",
                    given),
        given > wanted ? "remove the rest; several values go in one array, as `[a, b]`"
                       : "add what is missing");
  return false;
}

const Expr* Checker::check_node(const ast::Call& call, Span span) {
  const FunctionItem* item = find_item(functions_, call.function);
  if (item == nullptr) return call_builtin(call, span);
  Exprs arguments = check_all(call.arguments);
  if (item->syntax == nullptr ||
      !count_matches(call.function, arguments.size(), item->syntax->parameters.size()) ||
      std::ranges::count(arguments, nullptr) > 0) {
    return nullptr;
  }
  const Function* function = instantiate(*item, arguments, span);
  return function != nullptr ? make_.call(span, {function, std::move(arguments)}) : nullptr;
}

// For what the language provides through the library, whatever the user has called by these names.
const Expr* Checker::call_library(std::string_view name, Span span, Exprs arguments, std::size_t mapped) {
  if (std::ranges::count(arguments, nullptr) > 0) return nullptr;
  const auto entries = functions_.visible(name, library_horizon_);
  if (entries.empty()) return unknown_function({name, span});
  if (entries[0]->item.syntax == nullptr) return nullptr;
  Exprs scalars = arguments;
  for (const Expr*& argument : std::span(scalars).first(mapped)) {
    if (argument->type.is_scalar()) continue;
    argument = make_.reference(make_.variable("", span, Variable::Role::bound, {argument->type.kind}));
  }
  const Function* function = instantiate(entries[0]->item, scalars, span);
  return function != nullptr ? make_.call(span, {function, std::move(arguments), mapped}) : nullptr;
}

const Function* Checker::instantiate(const FunctionItem& item, const Exprs& arguments, Span span) {
  const std::pair key(item.syntax, fmt::format("{}{}{}", lazy_, eager_turns_, instance_key(arguments)));
  if (const auto known = instances_.find(key); known != instances_.end()) return known->second;
  if (instances_.size() >= limits::instances) {
    throw LimitExceeded{
        span, fmt::format("functions are called in more than {} ways", limits::instances),
        "each set of constant arguments makes a copy of a function; pass them from a table, in a `for`"};
  }
  std::vector<std::string> types;
  for (const Expr* argument : arguments) types.push_back(to_string(argument->type));
  calls_.push_back({span, fmt::format("{}({})", item.syntax->name.text, fmt::join(types, ", "))});
  const Function* function = check_instance(item, arguments);
  calls_.pop_back();
  return instances_[key] = function;
}

const Function* Checker::check_instance(const FunctionItem& item, const Exprs& arguments) {
  const ast::Function& syntax = *item.syntax;
  Function& function = program_.functions.emplace_back(Function{.name = std::string(syntax.name.text)});
  const SourceFile& file = sources_[syntax.name.span.file];
  function.is_library = file.is_library;
  function.is_smooth = file.is_library && (file.path == "std/complex.dsl" || file.path == "std/algebra.dsl" ||
                                           file.path == "std/sizes.dsl");
  const Override inside(context_, {.horizon = item.horizon, .body = &syntax.body, .function = &function});
  const Override as_at_call(lazy_, lazy_);
  const Override own_size(make_.inlined_size, std::size_t{0});
  const Scope parameters(*this);
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ast::Binding& binding = syntax.parameters[i];
    const Expr* value = arguments[i];
    const std::optional<Type> type = declared_type(binding, value != nullptr ? value->type : Type{});
    const Variable* variable = nullptr;
    if (value != nullptr && !is_built_in(value)) {
      variable = make_.variable(binding.name.text, binding.name.span, Variable::Role::bound, value->type);
      value = make_.reference(variable);
    }
    function.parameters.push_back(variable);
    declare(
        binding.name,
        type ? convert(value, *type, binding.name.span, fmt::format("`{}`", binding.name.text)) : nullptr);
  }
  function.body = check_block(syntax.body);
  function.uses.turns = context_.turns;
  function.inlined_size = make_.inlined_size;
  const bool is_judged = std::ranges::count(arguments, nullptr) == 0 && !context_.failed;
  if (!always_returns(syntax.body) || (is_judged && !context_.has_result)) {
    error(syntax.name.span, "missing-return", fmt::format("`{}` can end without a value", syntax.name.text),
          "end it with `return value`");
  }
  return context_.failed ? nullptr : &function;
}

}  // namespace kernelc::dsl
