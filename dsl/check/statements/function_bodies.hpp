#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/tally.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/statements/declarations.hpp"
#include "dsl/check/statements/statements.hpp"
#include "dsl/check/values/operations.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

/// Checks a function's body with given arguments, which makes one instance of it.
class FunctionBodies {
 public:
  FunctionBodies(const Sources& sources, Reporter& report, ExprFactory& make, Scopes& scopes,
                 Operations& operations, Tally& tally, Declarations& declarations, Statements& statements,
                 std::deque<Function>& instances)
      : sources_(sources),
        report_(report),
        make_(make),
        scopes_(scopes),
        operations_(operations),
        tally_(tally),
        declarations_(declarations),
        statements_(statements),
        instances_(instances) {}

  /// Null if it has an error. With null arguments it still shows its unknown names and misplaced statements.
  const Function* check_instance(const FunctionItem& item, const Exprs& arguments);

 private:
  const Sources& sources_;
  Reporter& report_;
  ExprFactory& make_;
  Scopes& scopes_;
  Operations& operations_;
  Tally& tally_;
  Declarations& declarations_;
  Statements& statements_;
  std::deque<Function>& instances_;
};

}  // namespace kernelc::dsl
