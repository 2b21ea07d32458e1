#pragma once

#include <functional>

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/values/functions.hpp"

namespace kernelc::dsl {

/// `first..end`
struct Bounds {
  const Expr* first;
  const Expr* end;
};

/// Decides whether a `for` stays a loop or is unrolled, and declares its index for each check of its body.
class Unroller {
 public:
  Unroller(Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes, Functions& functions)
      : report_(report), make_(make), folding_(folding), scopes_(scopes), functions_(functions) {}

  /// Checks the body once, with `rolled`, so that it stays a loop. Where the body needs its index as a
  /// constant (`x[0..i]`), and `rolled` says that it may be, it is unrolled instead, with one `turn` each.
  /// There are no `bounds` if they have an error.
  void iterate(ast::Name variable, const std::optional<Bounds>& bounds, bool must_unroll,
               const std::function<bool(Iteration)>& rolled, const std::function<void()>& turn);

 private:
  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  Functions& functions_;
};

}  // namespace kernelc::dsl
