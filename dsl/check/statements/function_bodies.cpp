#include "dsl/check/statements/function_bodies.hpp"

#include <fmt/format.h>

#include <algorithm>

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

}  // namespace

const Function* FunctionBodies::check_instance(const FunctionItem& item, const Exprs& arguments) {
  const ast::Function& syntax = *item.syntax;
  Function& function = instances_.emplace_back(Function{.name = std::string(syntax.name.text)});
  const SourceFile& file = sources_[syntax.name.span.file];
  function.is_library = file.is_library;
  function.is_smooth = file.is_library && (file.path == "std/complex.dsl" || file.path == "std/algebra.dsl" ||
                                           file.path == "std/sizes.dsl");
  function.is_in_f64 = file.is_library && file.path == "std/draws.dsl";
  const Reporter::Mark start = report_.mark();
  const auto inside = scopes_.enter({BodyKind::function, item.horizon, syntax.name.text, &syntax.body});
  const auto own_uses = tally_.count_apart();
  const Override own_size(make_.inlined_size, std::size_t{0});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ast::Binding& binding = syntax.parameters[i];
    const Expr* value = arguments[i];
    const std::optional<Type> type =
        declarations_.declared_type(binding, value != nullptr ? value->type : Type{});
    const Variable* variable = nullptr;
    if (value != nullptr && !is_built_in(value)) {
      variable = make_.variable(binding.name.text, binding.name.span, Variable::Role::bound, value->type);
      value = make_.reference(variable);
    }
    function.parameters.push_back(variable);
    scopes_.declare(binding.name, type ? operations_.convert(value, *type, binding.name.span,
                                                             fmt::format("`{}`", binding.name.text))
                                       : nullptr);
  }
  Statements::FunctionBlock block = statements_.check_function(syntax.body);
  function.body = std::move(block.statements);
  function.result = block.result.value_or(Type{});
  function.uses = tally_.total();
  function.inlined_size = make_.inlined_size;
  const bool is_judged = std::ranges::count(arguments, nullptr) == 0 && !report_.has_failed_since(start);
  if (!always_returns(syntax.body) || (is_judged && !block.result)) {
    report_.error(syntax.name.span, "missing-return",
                  fmt::format("`{}` can end without a value", syntax.name.text),
                  "end it with `return value`");
  }
  return report_.has_failed_since(start) ? nullptr : &function;
}

}  // namespace kernelc::dsl
