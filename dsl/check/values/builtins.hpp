#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/scopes/unknown_names.hpp"
#include "dsl/check/values/complex_operations.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/functions.hpp"
#include "dsl/check/values/observations.hpp"
#include "dsl/check/values/operations.hpp"
#include "dsl/check/values/tables.hpp"

namespace kernelc::dsl {

/// The functions that no file defines: the language's own, and the primitives that the library is written
/// with.
class Builtins {
 public:
  Builtins(Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes, UnknownNames& unknown,
           Functions& functions, ComplexOperations& complex, Operations& operations, Draws& draws,
           Observations& observations, Tables& tables)
      : report_(report),
        make_(make),
        folding_(folding),
        scopes_(scopes),
        unknown_(unknown),
        functions_(functions),
        complex_(complex),
        operations_(operations),
        draws_(draws),
        observations_(observations),
        tables_(tables) {}

  /// What `sum`, `prod`, `min`, `max`, `any` and `all` fold with.
  [[nodiscard]] static std::optional<Operation> reduction_named(std::string_view name);
  /// Reports a wrong number of arguments where checking them would only mislead.
  bool may_check_arguments(const ast::Call& call);
  /// `max(x)` or `mean(x)` of a scalar in an output was most likely meant over the whole run.
  void warn_if_of_one(ast::Name function, Span span, const Expr& argument);

  /// Reports a name that is no function at all.
  const Expr* call(const ast::Call& call, Span span, const Exprs& arguments);
  /// `_tabulate(f, n, more...)` is the table of `f(k, more...)` for `k` in `0..n`. The arguments start at
  /// `n`.
  const Expr* tabulate(ast::Name function, Span span, Exprs arguments);

 private:
  const Expr* call_reduction(Operation operation, ast::Name name, Span span, const Exprs& arguments);
  const Expr* call_on_parts(ast::Name name, Span span, const Exprs& arguments);
  const Expr* call_measure(ast::Name name, Span span, const Exprs& arguments);
  const Expr* call_primitive(ast::Name name, Span span, const Exprs& arguments);
  std::nullptr_t unknown_function(ast::Name name);

  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  UnknownNames& unknown_;
  Functions& functions_;
  ComplexOperations& complex_;
  Operations& operations_;
  Draws& draws_;
  Observations& observations_;
  Tables& tables_;
};

}  // namespace kernelc::dsl
