#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/values/operations.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

class Expressions;

/// Indices and slices. It is a part of `Expressions`, to which it hands the expressions inside them.
class Subscripts {
 public:
  Subscripts(const Sources& sources, Reporter& report, ExprFactory& make, Folding& folding,
             Operations& operations, Expressions& expressions)
      : sources_(sources),
        report_(report),
        make_(make),
        folding_(folding),
        operations_(operations),
        expressions_(expressions) {}

  const Expr* check_index(const ast::Index& index, Span span);
  /// One for each axis of `type`.
  std::optional<std::vector<Subscript>> check_subscripts(const Type& type,
                                                         const std::vector<const ast::Expr*>& syntax);

 private:
  std::optional<Subscript> check_slice(const ast::Range& range, Span span, std::int64_t extent,
                                       bool is_sized);

  const Sources& sources_;
  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Operations& operations_;
  Expressions& expressions_;
};

}  // namespace kernelc::dsl
