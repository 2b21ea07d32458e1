#pragma once

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/statements/declarations.hpp"
#include "dsl/check/statements/statements.hpp"
#include "dsl/check/units/actions.hpp"
#include "dsl/check/units/equations.hpp"
#include "dsl/check/units/inputs.hpp"
#include "dsl/check/units/reactions.hpp"
#include "dsl/check/units/solve_block.hpp"
#include "dsl/check/values/draws.hpp"
#include "dsl/check/values/observations.hpp"

namespace kernelc::dsl {

/// Checks a model: declares its states and outputs, and hands each other line to the part that knows it.
class Models {
 public:
  Models(Reporter& report, ExprFactory& make, Folding& folding, Scopes& scopes, Draws& draws,
         Observations& observations, Declarations& declarations, Statements& statements, Inputs& inputs,
         Actions& actions, Equations& equations, Reactions& reactions, SolveBlock& solve_block)
      : report_(report),
        make_(make),
        folding_(folding),
        scopes_(scopes),
        draws_(draws),
        observations_(observations),
        declarations_(declarations),
        statements_(statements),
        inputs_(inputs),
        actions_(actions),
        equations_(equations),
        reactions_(reactions),
        solve_block_(solve_block) {}

  Model check_model(const ast::Model& syntax, Horizon horizon);

 private:
  void check_declaration(const ast::Declaration& declaration, Model& model);
  void check_state(const ast::Declaration& declaration, Model& model);
  void check_initial_params(const ast::Model& syntax);
  void check_noise(const ast::Declaration& declaration, Model& model);
  void check_saved(const ast::Declaration& declaration, Model& model);
  void check_record(const ast::Declaration& declaration, Model& model);
  const Expr* check_recorded_value(ast::Declaration declaration);

  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  Scopes& scopes_;
  Draws& draws_;
  Observations& observations_;
  Declarations& declarations_;
  Statements& statements_;
  Inputs& inputs_;
  Actions& actions_;
  Equations& equations_;
  Reactions& reactions_;
  SolveBlock& solve_block_;
};

}  // namespace kernelc::dsl
