#pragma once

#include "dsl/check.hpp"
#include "dsl/check/expr_factory.hpp"
#include "dsl/check/expressions/expressions.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/imports.hpp"
#include "dsl/check/scopes/scopes.hpp"
#include "dsl/check/scopes/unknown_names.hpp"
#include "dsl/check/tableaux/tableaux.hpp"
#include "dsl/check/values/functions.hpp"
#include "dsl/check/values/operations.hpp"

namespace kernelc::dsl {

/// Fills a model's `SolveKeys` from its `solve`.
class SolveBlock {
 public:
  SolveBlock(Reporter& report, ExprFactory& make, const Imports& imports, Scopes& scopes,
             UnknownNames& unknown, Functions& functions, Operations& operations, Expressions& expressions,
             Tableaux& tableaux, Solving solving)
      : report_(report),
        make_(make),
        imports_(imports),
        scopes_(scopes),
        unknown_(unknown),
        functions_(functions),
        operations_(operations),
        expressions_(expressions),
        tableaux_(tableaux),
        solving_(solving) {}

  Settings check_keys(const ast::Solve& solve, Span span, Model& model);
  /// This waits for the end of the model, since it needs to know all the states and equations.
  void finish(const Settings& settings, Span span, Model& model);

 private:
  const Expr* check_key(const Settings& settings, std::string_view key, Kind kind);
  std::optional<ast::Name> chosen_name(const Settings& settings, std::string_view key, ast::Name fallback);
  void choose_method(const Settings& settings, Span span, Model& model);
  void take_library_method(std::string_view name, SolveKeys& keys);
  void suit_noise(const Settings& settings, Span span, Model& model);
  void suit_constraints(Model& model);
  void check_calculus(const Settings& settings, Model& model);
  void check_saved(const Settings& settings, Model& model);
  void check_step_control(const Settings& settings, Span span, Model& model);
  const Function* check_callback(const Settings& settings, std::string_view key, ast::Name fallback,
                                 const Exprs& arguments, std::string_view parameters);

  Reporter& report_;
  ExprFactory& make_;
  const Imports& imports_;
  Scopes& scopes_;
  UnknownNames& unknown_;
  Functions& functions_;
  Operations& operations_;
  Expressions& expressions_;
  Tableaux& tableaux_;
  Solving solving_;
};

}  // namespace kernelc::dsl
