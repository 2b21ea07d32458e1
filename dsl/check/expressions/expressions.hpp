#pragma once

#include <span>

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/generators.hpp"
#include "dsl/check/expressions/subscripts.hpp"
#include "dsl/check/expressions/tally.hpp"
#include "dsl/check/expressions/unroller.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/scopes/unknown_names.hpp"
#include "dsl/check/values/builtins.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/functions.hpp"
#include "dsl/check/values/observations.hpp"
#include "dsl/check/values/operations.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// Walks the syntax of an expression and gives its checked value, or null once an error is reported.
class Expressions {
 public:
  Expressions(const Sources& sources, Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes,
              UnknownNames& unknown, Functions& functions, Operations& operations, Draws& draws,
              Observations& observations, Builtins& builtins, Tally& tally, Unroller& unroller)
      : report_(report),
        make_(make),
        folding_(folding),
        scopes_(scopes),
        unknown_(unknown),
        functions_(functions),
        operations_(operations),
        draws_(draws),
        observations_(observations),
        builtins_(builtins),
        tally_(tally),
        subscripts_(sources, report, make, folding, operations, *this),
        generators_(report, make, folding, operations, unroller, *this) {}

  /// Null syntax, which is what a syntax error leaves, gives null.
  const Expr* check(const ast::Expr* syntax);
  Exprs check_all(const std::vector<const ast::Expr*>& syntax);
  /// Unrolls its loops, so that it folds to a constant if it can.
  const Expr* check_eagerly(const ast::Expr* syntax);
  const Expr* check_condition(const ast::Expr* syntax);
  /// A scalar. Null gives null, and is no failure.
  const Expr* check_real(const ast::Expr* syntax, std::string_view what);
  const Expr* check_int(const ast::Expr* syntax, std::string_view what);
  const Expr* check_name(ast::Name name) { return noted(check_node(name, name.span)); }
  std::optional<Bounds> check_bounds(const ast::Expr* range);
  std::optional<std::vector<Subscript>> check_subscripts(const Type& type,
                                                         const std::vector<const ast::Expr*>& syntax) {
    return subscripts_.check_subscripts(type, syntax);
  }

  /// Counts one level of the checker's recursion, until the result goes.
  Override<int> go_deeper() { return {depth_, depth_ + 1}; }

 private:
  const Expr* noted(const Expr* value);
  const Expr* check_lazily(const ast::Expr* syntax);
  const Expr* compare_from(const Expr* left, std::span<const ast::Operator> links, Span span);

  const Expr* check_node(const ast::Literal& literal, Span span);
  const Expr* check_node(const ast::Name& name, Span span);
  const Expr* check_node(const ast::Slope& slope, Span span);
  const Expr* check_node(const ast::Count& count, Span span);
  const Expr* check_node(const ast::Operator& node, Span span);
  const Expr* check_node(const ast::Comparisons& chain, Span span);
  const Expr* check_node(const ast::MatrixProduct& product, Span span);
  const Expr* check_node(const ast::Call& call, Span span);
  const Expr* check_node(const ast::Index& index, Span span);
  const Expr* check_node(const ast::Range& range, Span span);
  const Expr* check_node(const ast::List& list, Span span);
  const Expr* check_node(const ast::Generator& generator, Span span);

  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  UnknownNames& unknown_;
  Functions& functions_;
  Operations& operations_;
  Draws& draws_;
  Observations& observations_;
  Builtins& builtins_;
  Tally& tally_;
  Subscripts subscripts_;
  Generators generators_;
  int depth_ = 0;
};

}  // namespace kernelc::dsl
