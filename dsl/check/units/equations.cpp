#include "dsl/check/units/equations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

namespace kernelc::dsl {

void Equations::claim_elements(const ast::Block& block, Claims& claims) {
  const Scopes::Nested scope(scopes_);
  for (const ast::Stmt& statement : block) claim_elements(statement, claims);
}

void Equations::claim_elements(const ast::Stmt& statement, Claims& claims) {
  if (const auto* equation = std::get_if<ast::Assignment>(&statement.node)) {
    claim_target(*equation, statement.span, claims);
    if (claims.checks_values && !scopes_.is_at_top_level()) expressions_.check(equation->value);
  } else if (const auto* constraint = std::get_if<ast::Constraint>(&statement.node)) {
    const Expr* value = statements_.check_residual(*constraint);
    claims.complete &= value != nullptr;
    if (value != nullptr)
      claims.constraints.insert(claims.constraints.end(), value->type.size(), statement.span);
  } else if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
    claim_arms(*branch, statement.span, claims);
  } else if (const auto* loop = std::get_if<ast::For>(&statement.node)) {
    const std::optional<Bounds> bounds = expressions_.check_bounds(loop->range);
    const auto is_known = [&](const Expr* end) {
      return folding_.require_constant(end, loop->range->span, "the range of a model's `for`");
    };
    if (!bounds || !is_known(bounds->first) || !is_known(bounds->end)) {
      claims.complete = false;
      return;
    }
    const Reporter::Mark start = report_.mark();
    unroller_.iterate(loop->variable, bounds, true, nullptr, [&] {
      // An index that runs off its array does so in the first turn or the last, so those are checked in full.
      const std::int64_t index = *scopes_.find_local(loop->variable.text)->value->constant_int();
      const Override at_an_end(claims.checks_values,
                               claims.checks_values && (index == bounds->first->constant_int() ||
                                                        index + 1 == bounds->end->constant_int()));
      claim_elements(loop->body, claims);
    });
    claims.complete &= !report_.has_errors_since(start);
  } else if (std::holds_alternative<ast::Declaration>(statement.node) ||
             std::holds_alternative<ast::Broken>(statement.node)) {
    Block unused;
    statements_.check_statement(statement, unused);
  }
}

void Equations::claim_target(const ast::Assignment& equation, Span span, Claims& claims) {
  const Variable* derivative = statements_.assignment_target(equation);
  const bool was_complete = std::exchange(claims.complete, false);
  if (derivative == nullptr) return;
  std::vector<std::int64_t> elements(equation.subscripts.empty() ? derivative->type.size() : 0);
  std::iota(elements.begin(), elements.end(), 0);
  if (!equation.subscripts.empty()) {
    const auto subscripts = expressions_.check_subscripts(derivative->type, equation.subscripts);
    if (!subscripts) return;
    for (const Subscript& subscript : *subscripts) {
      if (!folding_.require_constant(subscript.start, span, "the index of an equation")) return;
    }
    elements = *selected_positions(derivative->type.shape, *subscripts);
  }
  for (const std::int64_t element : elements) claims.all.push_back({derivative, element, span});
  claims.complete = was_complete;
}

void Equations::claim_arms(const ast::If& branch, Span span, Claims& claims) {
  const Expr* condition = expressions_.check_condition(branch.condition);
  if (condition != nullptr && condition->constant() != nullptr) {
    return claim_elements(condition->constant_int() != 0 ? branch.then_block : branch.else_block, claims);
  }
  Claims chosen{.checks_values = false};
  Claims otherwise{.checks_values = false};
  claim_elements(branch.then_block, chosen);
  claim_elements(branch.else_block, otherwise);
  const auto target = [](const Claim& claim) { return std::pair(claim.derivative->span, claim.element); };
  std::ranges::sort(chosen.all, {}, target);
  std::ranges::sort(otherwise.all, {}, target);
  if (condition == nullptr || !chosen.complete || !otherwise.complete) {
    claims.complete = false;
  } else if (!std::ranges::equal(chosen.all, otherwise.all, {}, target, target)) {
    claims.complete = false;
    report_.error(span, "missing-equation", "the arms of this `if` do not give the same equations",
                  "give each in both arms, or write `x' = if c then a else b`");
  } else if (chosen.constraints.size() != otherwise.constraints.size()) {
    claims.complete = false;
    report_.error(span, "missing-equation", "the arms of this `if` do not give as many constraints",
                  "give each in both arms, or write `0 = if c then a else b`");
  }
  claims.constraints.insert(claims.constraints.end(), chosen.constraints.begin(), chosen.constraints.end());
  claims.all.insert(claims.all.end(), chosen.all.begin(), chosen.all.end());
}

void Equations::check_one_each(const Claims& claims, Model& model) {
  std::vector<State>& states = model.states;
  std::unordered_map<const Variable*, std::vector<const Claim*>> owners;
  for (const State& state : states) owners[state.derivative].resize(state.value->type.size());
  std::set<Span> repeated;
  for (const Claim& claim : claims.all) {
    const Claim* earlier = std::exchange(owners[claim.derivative][claim.element], &claim);
    if (earlier == nullptr || !repeated.insert(claim.span).second) continue;
    report_.error(claim.span, "duplicate-equation",
                  fmt::format("`{}` already has an equation", element_name(*claim.derivative, claim.element)),
                  "each element has one; add the terms up in it", Note{earlier->span, "the other is"});
  }
  if (!claims.complete) return;
  for (State& state : states) {
    for (const Claim* claim : owners[state.derivative]) {
      state.equations.push_back(claim != nullptr ? claim->span : state.value->span);
      state.is_algebraic.push_back(claim == nullptr);
    }
  }
  model.constraints = claims.constraints;
  check_count(model);
}

void Equations::check_count(const Model& model) {
  std::size_t algebraic = 0;
  for (const State& state : model.states) algebraic += std::ranges::count(state.is_algebraic, true);
  const std::size_t constraints = model.constraints.size();
  if (constraints > algebraic) {
    report_.error(model.constraints[algebraic], "duplicate-equation",
                  fmt::format("this constraint is one too many: there {} {}, and {} of the states without an "
                              "equation",
                              constraints == 1 ? "is" : "are", constraints,
                              algebraic == 1 ? "1 element" : fmt::format("{} elements", algebraic)),
                  "each constraint takes the place of one equation; remove the `x' = ...` that it replaces");
  }
  for (const State& state : model.states) {
    const auto missing = std::ranges::find(state.is_algebraic, true);
    if (constraints >= algebraic || missing == state.is_algebraic.end()) continue;
    const std::string name = element_name(*state.value, missing - state.is_algebraic.begin());
    if (constraints == 0) {
      report_.error(state.value->span, "missing-equation", fmt::format("`{}` has no equation", name),
                    fmt::format("add `{}' = ...`; a value that never changes is a `param`", name));
      continue;
    }
    report_.error(
        state.value->span, "missing-equation",
        fmt::format("`{}` is one of {} elements without an equation, but there {}", name, algebraic,
                    constraints == 1 ? "is 1 constraint" : fmt::format("are {} constraints", constraints)),
        "give each of them either an equation or a constraint `0 = ...`",
        Note{model.constraints.back(), "the last constraint is"});
    return;
  }
}

}  // namespace kernelc::dsl
