#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/values/functions.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// `interp`, `pchip`, `digitize` and `spline` are written in std/tables.dsl and std/splines.dsl. This checks
/// their arguments, and calls them.
class Tables {
 public:
  Tables(Reporter& report, ExprFactory& make, Folding& folding, Functions& functions, Operations& operations)
      : report_(report), make_(make), folding_(folding), functions_(functions), operations_(operations) {}

  [[nodiscard]] static bool provides(std::string_view name) {
    return name == "interp" || name == "pchip" || name == "digitize" || name == "spline";
  }
  const Expr* call(const ast::Call& call, Span span, const Exprs& arguments);

 private:
  const Expr* call_interpolation(const ast::Call& call, Span span, const Exprs& arguments);
  const Expr* call_spline(const ast::Call& call, Span span, const Exprs& arguments);
  const Expr* as_table(const Expr* table, Span span, std::size_t largest_rank, Kind widest,
                       std::string_view what);

  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Functions& functions_;
  Operations& operations_;
};

}  // namespace kernelc::dsl
