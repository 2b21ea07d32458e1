#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/unroller.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

class Expressions;

/// Values with a `for` in them. It is a part of `Expressions`, to which it hands the expressions inside them.
class Generators {
 public:
  Generators(Reporter& report, ExprFactory& make, Folding& folding, Operations& operations,
             Unroller& unroller, Expressions& expressions)
      : report_(report),
        make_(make),
        folding_(folding),
        operations_(operations),
        unroller_(unroller),
        expressions_(expressions) {}

  /// `[term for ...]`
  const Expr* check_array(const ast::Generator& generator, Span span);
  /// `sum(term for ...)` and the like, over the clauses from `clause` on.
  const Expr* reduce_terms(Operation operation, ast::Name function, const ast::Generator& generator,
                           std::size_t clause, Span span);

 private:
  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Operations& operations_;
  Unroller& unroller_;
  Expressions& expressions_;
};

}  // namespace kernelc::dsl
