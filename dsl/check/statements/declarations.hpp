#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// What all declarations have in common: `name[shape]: type = value`.
class Declarations {
 public:
  Declarations(Reporter& report, ExprFactory& make, Folding& folding, Operations& operations,
               Draws& draws, Expressions& expressions)
      : report_(report),
        make_(make),
        folding_(folding),
        operations_(operations),
        draws_(draws),
        expressions_(expressions) {}

  /// What the binding leaves out is as in `fallback`.
  std::optional<Type> declared_type(const ast::Binding& binding, Type fallback);
  /// The value in its declared type; zero where none is written.
  const Expr* declared_value(const ast::Declaration& declaration);

 private:
  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Operations& operations_;
  Draws& draws_;
  Expressions& expressions_;
};

}  // namespace kernelc::dsl
