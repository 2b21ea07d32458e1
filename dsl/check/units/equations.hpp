#pragma once

#include <algorithm>

#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/expressions/unroller.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/statements/statements.hpp"

namespace kernelc::dsl {

/// Whether the statement is a `Node`, or has one in its `for`s and `if`s.
template <class Node>
bool holds_statement(const ast::Stmt& statement) {
  const auto is_in = [](const ast::Block& block) {
    return std::ranges::any_of(block, holds_statement<Node>);
  };
  if (const auto* loop = std::get_if<ast::For>(&statement.node)) return is_in(loop->body);
  if (const auto* branch = std::get_if<ast::If>(&statement.node))
    return is_in(branch->then_block) || is_in(branch->else_block);
  return std::holds_alternative<Node>(statement.node);
}

/// Proves that each element of each state has exactly one equation, or a constraint in its place, by walking
/// the loops around the equations with their indices as constants.
class Equations {
 public:
  /// One element of one state, as the target of an equation.
  struct Claim {
    const Variable* derivative;
    std::int64_t element;
    Span span;
  };
  struct Claims {
    std::vector<Claim> all;
    std::vector<Span> constraints;  ///< one for each element
    bool complete = true;           ///< no error hides any
    bool checks_values = true;
  };

  Equations(Reporter& report, Folding& folding, Scopes& scopes, Unroller& unroller, Expressions& expressions,
            Statements& statements)
      : report_(report),
        folding_(folding),
        scopes_(scopes),
        unroller_(unroller),
        expressions_(expressions),
        statements_(statements) {}

  /// Needs the scopes as they are just after the statement has been checked.
  void claim_elements(const ast::Stmt& statement, Claims& claims);
  /// Also tells each state where its equations are.
  void check_one_each(const Claims& claims, Model& model);

 private:
  void claim_elements(const ast::Block& block, Claims& claims);
  void claim_target(const ast::Assignment& equation, Span span, Claims& claims);
  void check_count(const Model& model);
  void claim_arms(const ast::If& branch, Span span, Claims& claims);

  Reporter& report_;
  Folding& folding_;
  Scopes& scopes_;
  Unroller& unroller_;
  Expressions& expressions_;
  Statements& statements_;
};

}  // namespace kernelc::dsl
