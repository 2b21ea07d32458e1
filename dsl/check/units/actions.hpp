#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/statements/statements.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// A model's `when`s and `at`s.
class Actions {
 public:
  Actions(Reporter& report, ExprFactory& make, Scopes& scopes, Operations& operations,
          Expressions& expressions, Statements& statements)
      : report_(report),
        make_(make),
        scopes_(scopes),
        operations_(operations),
        expressions_(expressions),
        statements_(statements) {}

  /// One with no body yet.
  Action check_trigger(const ast::Trigger& trigger);
  Action check_when(const ast::When& when);
  Action check_at(const ast::At& at, Span span);
  /// A scalar or a vector of reals, which is a constant if it can be.
  const Expr* check_times(const ast::Expr* syntax);

 private:
  Queueing check_queueing(const ast::When& when);

  Reporter& report_;
  ExprFactory& make_;
  Scopes& scopes_;
  Operations& operations_;
  Expressions& expressions_;
  Statements& statements_;
};

}  // namespace kernelc::dsl
