#include "dsl/check/values/functions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "dsl/limits.hpp"

namespace kernelc::dsl {
namespace {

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

bool is_built_in(const Expr* argument) {
  constexpr std::int64_t largest = 256;
  return argument->constant() != nullptr && argument->type.size() <= largest;
}

const Expr* Functions::call(const FunctionItem& item, ast::Name name, Span span, Exprs arguments) {
  if (item.syntax == nullptr ||
      !report_.count_matches(name, arguments.size(), item.syntax->parameters.size()) ||
      std::ranges::count(arguments, nullptr) > 0) {
    return nullptr;
  }
  const Function* function = instantiate(item, arguments, span);
  return function != nullptr ? make_.call(span, {function, std::move(arguments)}) : nullptr;
}

const Expr* Functions::call_library(std::string_view name, Span span, Exprs arguments, std::size_t mapped) {
  if (std::ranges::count(arguments, nullptr) > 0) return nullptr;
  const FunctionItem* item = items_.find({name, span}, imports_.library_horizon());
  if (item == nullptr) return unknown_.report({name, span}, "function", {}, "define it above its first use");
  if (item->syntax == nullptr) return nullptr;
  Exprs scalars = arguments;
  for (const Expr*& argument : std::span(scalars).first(mapped)) {
    if (argument->type.is_scalar()) continue;
    argument = make_.reference(make_.variable("", span, Variable::Role::bound, {argument->type.kind}));
  }
  const Function* function = instantiate(*item, scalars, span);
  return function != nullptr ? make_.call(span, {function, std::move(arguments), mapped}) : nullptr;
}

const Function* Functions::instantiate(const FunctionItem& item, const Exprs& arguments, Span span) {
  const std::pair key(item.syntax, fmt::format("{}{}{}", folding_.is_lazy(), folding_.eager_turns(),
                                               instance_key(arguments)));
  if (const auto known = instances_.find(key); known != instances_.end()) return known->second;
  if (instances_.size() >= limits::instances) {
    throw LimitExceeded{
        span, fmt::format("functions are called in more than {} ways", limits::instances),
        "each set of constant arguments makes a copy of a function; pass them from a table, in a `for`"};
  }
  std::vector<std::string> types;
  for (const Expr* argument : arguments) types.push_back(to_string(argument->type));
  report_.enter_call(span, fmt::format("{}({})", item.syntax->name.text, fmt::join(types, ", ")));
  const Function* function = check_body_(item, arguments);
  report_.leave_call();
  return instances_[key] = function;
}

void Functions::forget_failed_instances() {
  std::erase_if(instances_, [](const auto& instance) { return instance.second == nullptr; });
}

}  // namespace kernelc::dsl
