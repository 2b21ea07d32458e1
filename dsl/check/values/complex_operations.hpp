#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/values/functions.hpp"

namespace kernelc::dsl {

/// The operations on complex numbers. Sums and products are nodes like any other, and the rest are functions
/// of std/complex.dsl. Operands are not null, and their shapes agree.
class ComplexOperations {
 public:
  ComplexOperations(Reporter& report, ExprFactory& make, Functions& functions)
      : report_(report), make_(make), functions_(functions) {}

  /// At least one operand is complex.
  const Expr* operate(Operation operation, ast::Name symbol, Span span, Exprs operands, Maths function);
  /// `re(z)`, `im(z)` or `complex(x, y)`.
  const Expr* call_on_parts(ast::Name name, Span span, Exprs arguments);

 private:
  const Expr* fold_exactly(Operation operation, Span span, const Exprs& operands);

  Reporter& report_;
  ExprFactory& make_;
  Functions& functions_;
};

}  // namespace kernelc::dsl
