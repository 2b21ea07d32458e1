#pragma once

#include <functional>
#include <map>

#include "dsl/check/expr_factory.hpp"
#include "dsl/check/folding.hpp"
#include "dsl/check/reporter.hpp"
#include "dsl/check/scopes/imports.hpp"
#include "dsl/check/scopes/namespace.hpp"
#include "dsl/check/scopes/unknown_names.hpp"
#include "dsl/source.hpp"

namespace kernelc::dsl {

struct FunctionItem {
  const ast::Function* syntax;  ///< null if it has an error whatever it is called with
  Horizon horizon;
};

/// A constant argument is built into the instance, where it can give a size. A table is better passed.
[[nodiscard]] bool is_built_in(const Expr* argument);

/// The functions of all files, with an instance of each for every way in which it is called.
class Functions {
 public:
  /// Makes an instance, or gives null. A body may hold any statement, so this is the checker's one way back
  /// up.
  using CheckBody = std::function<const Function*(const FunctionItem& item, const Exprs& arguments)>;

  Functions(const Sources& sources, Reporter& report, ExprFactory& make, Folding& folding,
            const Imports& imports, UnknownNames& unknown, CheckBody check_body)
      : report_(report),
        make_(make),
        folding_(folding),
        imports_(imports),
        unknown_(unknown),
        check_body_(std::move(check_body)),
        items_(sources, report) {}

  void declare(ast::Name name, const FunctionItem& item) { items_.declare(name, item.horizon, item); }
  [[nodiscard]] const Namespace<FunctionItem>& items() const { return items_; }

  const Expr* call(const FunctionItem& item, ast::Name name, Span span, Exprs arguments);
  /// For what the language provides through the library, whatever the user has called by this name. `mapped`
  /// is as in `Call`.
  const Expr* call_library(std::string_view name, Span span, Exprs arguments, std::size_t mapped = 0);
  const Function* instantiate(const FunctionItem& item, const Exprs& arguments, Span span);

  [[nodiscard]] std::size_t instance_count() const { return instances_.size(); }
  /// Once their errors are withdrawn, they have to be checked again.
  void forget_failed_instances();

 private:
  Reporter& report_;
  ExprFactory& make_;
  Folding& folding_;
  const Imports& imports_;
  UnknownNames& unknown_;
  CheckBody check_body_;
  Namespace<FunctionItem> items_;
  std::map<std::pair<const ast::Function*, std::string>, const Function*> instances_;
};

}  // namespace kernelc::dsl
