#pragma once

#include <set>
#include <utility>

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// Random draws, and where they may stand.
class Draws {
 public:
  Draws(Reporter& report, ExprFactory& make, Scopes& scopes, Operations& operations)
      : report_(report), make_(make), scopes_(scopes), operations_(operations) {}

  [[nodiscard]] static bool provides(std::string_view name) { return name == "uniform" || name == "normal"; }
  const Expr* call(ast::Name name, Span span, const Exprs& arguments);
  /// Until the result goes, but never in the functions that are called.
  Override<bool> allow(bool is_allowed = true) { return {are_allowed_, are_allowed_ || is_allowed}; }

  /// `position + normal(0, 1)` is legal, but seldom what was meant.
  void warn_if_spread(ast::Name symbol, const Exprs& operands);

  /// For a value that is given to `name`.
  void note(std::string_view name, const Expr* value);
  /// Those of the kernel that has just been checked.
  std::set<std::string> take_drawing_names() { return std::exchange(drawing_names_, {}); }

 private:
  Reporter& report_;
  ExprFactory& make_;
  Scopes& scopes_;
  Operations& operations_;
  bool are_allowed_ = false;
  std::set<std::string> drawing_names_;
};

}  // namespace kernelc::dsl
