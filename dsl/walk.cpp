#include "dsl/walk.hpp"

#include <algorithm>
#include <unordered_set>

namespace kernelc::dsl {

void each_statement(const Stmt& statement, const std::function<void(const Stmt&)>& visit) {
  visit(statement);
  const auto descend = [&](const Block& block) {
    for (const Stmt& inner : block) each_statement(inner, visit);
  };
  if (const auto* branch = std::get_if<If>(&statement.node)) {
    descend(branch->then_block);
    descend(branch->else_block);
  }
  if (const auto* loop = std::get_if<For>(&statement.node)) descend(loop->body);
  if (const auto* loop = std::get_if<While>(&statement.node)) descend(loop->body);
}

std::vector<const Expr*> own_values(const Stmt& statement) {
  if (const auto* declare = std::get_if<Declare>(&statement.node)) return {declare->value};
  if (const auto* constraint = std::get_if<Constraint>(&statement.node)) return {constraint->value};
  if (const auto* branch = std::get_if<If>(&statement.node)) return {branch->condition};
  if (const auto* loop = std::get_if<For>(&statement.node))
    return {loop->iteration.first, loop->iteration.end};
  if (const auto* loop = std::get_if<While>(&statement.node)) return {loop->condition};
  const auto* assign = std::get_if<Assign>(&statement.node);
  if (assign == nullptr) return {};
  std::vector<const Expr*> values = {assign->value};
  for (const Subscript& subscript : assign->subscripts) values.push_back(subscript.start);
  return values;
}

std::vector<const Expr*> values_in(std::span<const Stmt> statements) {
  std::vector<const Expr*> values;
  for (const Stmt& statement : statements) {
    each_statement(statement,
                   [&](const Stmt& one) { std::ranges::copy(own_values(one), std::back_inserter(values)); });
  }
  return values;
}

void each_part(std::vector<const Expr*> values, const std::function<bool(const Expr&)>& visit) {
  std::unordered_set<const Expr*> seen = {nullptr};
  while (!values.empty()) {
    const Expr* value = values.back();
    values.pop_back();
    if (!seen.insert(value).second || !visit(*value)) continue;
    const auto* name = std::get_if<Reference>(&value->node);
    if (name != nullptr && name->variable->role == Variable::Role::named)
      values.push_back(name->variable->definition);
    std::ranges::copy(parts_of(*value), std::back_inserter(values));
  }
}

}  // namespace kernelc::dsl
