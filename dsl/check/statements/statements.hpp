#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/expressions/tally.hpp"
#include "dsl/check/expressions/unroller.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/scopes/unknown_names.hpp"
#include "dsl/check/statements/declarations.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/operations.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// Checks statements and blocks, and that each may stand where it does. A model's are its equations, or an
/// action's.
class Statements {
 public:
  struct FunctionBlock {
    Block statements;
    std::optional<Type> result;  ///< none if no `return` gave one
  };

  Statements(const Sources& sources, Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes,
             UnknownNames& unknown, Operations& operations, Draws& draws, Tally& tally, Unroller& unroller,
             Expressions& expressions, Declarations& declarations)
      : sources_(sources),
        report_(report),
        make_(make),
        folding_(folding),
        scopes_(scopes),
        unknown_(unknown),
        operations_(operations),
        draws_(draws),
        tally_(tally),
        unroller_(unroller),
        expressions_(expressions),
        declarations_(declarations) {}

  /// Adds to `out`, and declares in the innermost scope.
  void check_statement(const ast::Stmt& statement, Block& out);
  FunctionBlock check_function(const ast::Block& block);
  Block check_action(const ast::Block& block);
  /// For an equation, that is the state's derivative. Null once an error is reported.
  const Variable* assignment_target(const ast::Assignment& assignment);
  /// The value that is to be 0. Likewise.
  const Expr* check_residual(const ast::Constraint& constraint);

 private:
  /// What lies around the statement, within its function, action, model or kernel.
  struct Frame {
    bool is_action = false;
    std::optional<Type> result;  ///< of the `return`s so far
    bool* loop_jumps = nullptr;  ///< set by a `break` or `continue`; null outside loops
  };

  [[nodiscard]] bool among_equations() const { return scopes_.is_in(BodyKind::model) && !frame_.is_action; }
  Block check_block(const ast::Block& block);
  Block check_skippable(const ast::Block& block);
  void refuse_action(Span keyword);

  void check_node(const ast::Declaration& declaration, Span span, Block& out);
  void check_node(const ast::Assignment& assignment, Span span, Block& out);
  void check_node(const ast::Constraint& constraint, Span span, Block& out);
  void check_node(const ast::Reaction& reaction, Span span, Block& out);
  void check_node(const ast::If& branch, Span span, Block& out);
  void check_node(const ast::For& loop, Span span, Block& out);
  void check_node(const ast::While& loop, Span span, Block& out);
  void check_node(const ast::Jump& jump, Span span, Block& out);
  void check_node(const ast::Return& result, Span span, Block& out);
  void check_node(const ast::Solve& solve, Span span, Block& out);
  void check_node(const ast::When& when, Span span, Block& out);
  void check_node(const ast::At& at, Span span, Block& out);
  void check_node(const ast::Stop& stop, Span span, Block& out);
  void check_node(const ast::Broken& broken, Span span, Block& out);

  const Sources& sources_;
  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  UnknownNames& unknown_;
  Operations& operations_;
  Draws& draws_;
  Tally& tally_;
  Unroller& unroller_;
  Expressions& expressions_;
  Declarations& declarations_;
  Frame frame_;
};

}  // namespace kernelc::dsl
