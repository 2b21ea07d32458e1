#pragma once

#include <set>
#include <utility>

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/values/distributions.hpp"
#include "dsl/check/values/functions.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// Random draws, and where they may stand.
class Draws {
 public:
  Draws(Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes, Functions& functions, Operations& operations)
      : report_(report), make_(make), folding_(folding), scopes_(scopes), functions_(functions), operations_(operations) {}

  const Expr* call(const Distribution& distribution, ast::Name name, Span span, const Exprs& arguments);
  /// Until the result goes, but never in the functions that are called.
  Override<bool> allow(bool is_allowed = true) { return {are_allowed_, are_allowed_ || is_allowed}; }
  Override<bool> enter_action() { return {is_in_action_, true}; }
  /// In a kernel or an action, where the value of any declaration or assignment may draw.
  [[nodiscard]] bool is_among_statements() const {
    return scopes_.is_in(BodyKind::kernel) || (is_in_action_ && scopes_.is_in(BodyKind::model));
  }

  /// `position + normal(0, 1)` is legal, but seldom what was meant.
  void warn_if_spread(ast::Name symbol, const Exprs& operands);

  /// For a value that is given to `name`.
  void note(std::string_view name, const Expr* value);
  /// Those of the model or kernel that has just been checked.
  std::set<std::string> take_drawing_names() { return std::exchange(drawing_names_, {}); }

 private:
  bool may_stand_here(ast::Name name);
  bool takes(const Distribution& distribution, ast::Name name, Span span, const Exprs& arguments);
  const Expr* standard(Span span, Draw::Form form, Shape shape);
  const Expr* shifted_and_scaled(ast::Name name, Span span, const Exprs& arguments);
  const Expr* by_quantile(const Distribution& distribution, Span span, Exprs arguments, std::size_t shared);
  const Expr* multivariate_normal(const Distribution& distribution, Span span, const Exprs& arguments);
  /// `value`, in a sample whose arguments the library allows.
  const Expr* if_allowed(const Distribution& distribution, Span span, const Exprs& arguments,
                         const Expr* value);

  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  Functions& functions_;
  Operations& operations_;
  bool are_allowed_ = false;
  bool is_in_action_ = false;
  std::set<std::string> drawing_names_;
};

}  // namespace kernelc::dsl
