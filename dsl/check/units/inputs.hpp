#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/statements/declarations.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// The declarations that models and kernels share. Each adds to `unit`, and declares its name.
class Inputs {
 public:
  Inputs(Reporter& report, ExprFactory& make, Scopes& scopes, Operations& operations, Draws& draws,
         Expressions& expressions, Declarations& declarations)
      : report_(report),
        make_(make),
        scopes_(scopes),
        operations_(operations),
        draws_(draws),
        expressions_(expressions),
        declarations_(declarations) {}

  /// Says whether the unit may declare the name at its top level.
  bool claim_name(ast::Name name, Unit& unit);
  /// Null if it has an error, or if the data decide its length, which makes it one of the unit's arrays.
  const Variable* check_param(const ast::Declaration& declaration, Unit& unit);
  void check_array(const ast::Declaration& declaration, Unit& unit);

 private:
  /// Whether it is a size already, or would become one.
  [[nodiscard]] bool names_size(const ast::Expr* extent) const;
  bool check_param_with_rows(const ast::Declaration& declaration);
  const Expr* check_array_extent(const ast::Expr* syntax, Unit& unit);

  Reporter& report_;
  ExprFactory& make_;
  Scopes& scopes_;
  Operations& operations_;
  Draws& draws_;
  Expressions& expressions_;
  Declarations& declarations_;
};

}  // namespace kernelc::dsl
