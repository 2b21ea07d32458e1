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
  }
  claims.all.insert(claims.all.end(), chosen.all.begin(), chosen.all.end());
}

void Equations::check_one_each(const Claims& claims, std::vector<State>& states) {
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
    const std::vector<const Claim*>& own = owners[state.derivative];
    const auto missing = std::ranges::find(own, nullptr);
    if (missing == own.end()) {
      for (const Claim* claim : own) state.equations.push_back(claim->span);
      continue;
    }
    const std::string name = element_name(*state.value, missing - own.begin());
    report_.error(state.value->span, "missing-equation", fmt::format("`{}` has no equation", name),
                  fmt::format("add `{}' = ...`; a value that never changes is a `param`", name));
  }
}

}  // namespace kernelc::dsl
