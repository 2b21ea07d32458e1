#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/statements/declarations.hpp"
#include "dsl/check/statements/statements.hpp"
#include "dsl/check/units/inputs.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/observations.hpp"

namespace kernelc::dsl {

/// Checks a kernel.
class Kernels {
 public:
  Kernels(Reporter& report, ExprFactory& make, Scopes& scopes, Draws& draws, Observations& observations,
          Declarations& declarations, Statements& statements, Inputs& inputs)
      : report_(report),
        make_(make),
        scopes_(scopes),
        draws_(draws),
        observations_(observations),
        declarations_(declarations),
        statements_(statements),
        inputs_(inputs) {}

  Kernel check_kernel(const ast::Kernel& syntax, Horizon horizon);

 private:
  void check_declaration(const ast::Stmt& statement, const ast::Declaration& declaration, Kernel& kernel);

  Reporter& report_;
  ExprFactory& make_;
  Scopes& scopes_;
  Draws& draws_;
  Observations& observations_;
  Declarations& declarations_;
  Statements& statements_;
  Inputs& inputs_;
};

}  // namespace kernelc::dsl
