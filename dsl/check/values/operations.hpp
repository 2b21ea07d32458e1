#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/values/complex_operations.hpp"

namespace kernelc::dsl {

/// The rules of types and shapes: applies operators to checked values, and converts them. Null gives null.
class Operations {
 public:
  Operations(Reporter& report, ExprFactory& make, ComplexOperations& complex)
      : report_(report), make_(make), complex_(complex) {}

  const Expr* operate(Operation operation, ast::Name symbol, Span span, Exprs operands, Maths function = {});
  const Expr* multiply_matrices(Span span, const Exprs& operands);
  const Expr* stack(Span span, Exprs items);

  /// `target` and `what` name the place of the value, for a message.
  const Expr* convert(const Expr* value, const Type& type, Span span, std::string_view target);
  const Expr* sized(const Expr* value, Span span, std::string_view what);
  const Expr* condition(const Expr* value, Span span);
  /// The value as `function` needs it, to fold it with `operation`.
  const Expr* reducible(Operation operation, ast::Name function, const Expr* value);
  /// Reports it if not. No operand is null.
  bool shapes_agree(ast::Name symbol, const Exprs& operands);

 private:
  Reporter& report_;
  ExprFactory& make_;
  ComplexOperations& complex_;
};

}  // namespace kernelc::dsl
