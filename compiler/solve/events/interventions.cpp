#include "compiler/solve/events/interventions.hpp"

#include <algorithm>
#include <set>

namespace kernelc::solve {
namespace {

bool is_read_by_equations(const Ode& ode, const dsl::Variable& variable) {
  const std::vector<const dsl::Variable*>& vars = ode.model().vars;
  const auto var = std::ranges::find(vars, &variable);
  if (var == vars.end()) return variable.role == dsl::Variable::Role::state;
  if (std::ranges::count(ode.model().remembered, &variable) > 0) return true;
  const lower::Routine& equations = ode.equations();
  const ir::Dataflow flow(equations.function());
  const ir::ValueMap<bool> reads =
      flow.dependents([&](Value value) { return equations.reads_argument(value, 2 + (var - vars.begin())); });
  return is_any_of(flow, equations.result(0), reads);
}

bool has_statement(const dsl::Block& block, const std::function<bool(const dsl::Stmt&)>& matches) {
  return std::ranges::any_of(block, [&](const dsl::Stmt& statement) {
    if (const auto* choice = std::get_if<dsl::If>(&statement.node))
      return has_statement(choice->then_block, matches) || has_statement(choice->else_block, matches);
    if (const auto* loop = std::get_if<dsl::For>(&statement.node)) return has_statement(loop->body, matches);
    if (const auto* loop = std::get_if<dsl::While>(&statement.node))
      return has_statement(loop->body, matches);
    return matches(statement);
  });
}

}  // namespace

bool may_steer(const Ode& ode, const dsl::Block& block) {
  return has_statement(block, [&](const dsl::Stmt& statement) {
    const auto* assign = std::get_if<dsl::Assign>(&statement.node);
    return assign != nullptr && is_read_by_equations(ode, *assign->variable);
  });
}

bool may_change_course(const Ode& ode, const dsl::Block& block) {
  return may_steer(ode, block) || has_statement(block, [](const dsl::Stmt& statement) {
           return std::holds_alternative<dsl::Stop>(statement.node);
         });
}

std::vector<bool> find_interventions(const Ode& ode) {
  std::vector<const dsl::Action*> whens;
  for (const dsl::Action& action : ode.model().actions) {
    if (action.condition != nullptr) whens.push_back(&action);
  }
  std::vector<bool> intervenes(whens.size());
  if (ode.sliding_field() == nullptr) return intervenes;
  std::set<Value> conditions;
  for (std::size_t i = 0; i < whens.size(); ++i) {
    intervenes[i] = may_change_course(ode, whens[i]->body);
    if (intervenes[i]) conditions.insert(ode.condition(i));
  }
  for (std::size_t i = 0; i < whens.size(); ++i) {
    if (whens[i]->record) intervenes[i] = conditions.contains(ode.condition(i));
  }
  return intervenes;
}

}  // namespace kernelc::solve
