#include "dsl/check/units/kernels.hpp"

#include <fmt/format.h>

namespace kernelc::dsl {

Kernel Kernels::check_kernel(const ast::Kernel& syntax, Horizon horizon) {
  Kernel kernel{{.name = std::string(syntax.name.text), .span = syntax.name.span}};
  const Reporter::Mark start = report_.mark();
  const auto inside = scopes_.enter({BodyKind::kernel, horizon, syntax.name.text, &syntax.body});
  const auto observed = observations_.observe(kernel);
  for (const ast::Stmt& statement : syntax.body) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      check_declaration(statement, *declaration, kernel);
    } else {
      statements_.check_statement(statement, kernel.body);
    }
  }
  if (kernel.outputs.empty() && !report_.has_failed_since(start)) {
    report_.error(kernel.span, "missing-output", fmt::format("`{}` has no output", kernel.name),
                  "give a result, as in `output y = x^2`");
  }
  kernel.drawing_names = draws_.take_drawing_names();
  return kernel;
}

void Kernels::check_declaration(const ast::Stmt& statement, const ast::Declaration& declaration,
                                Kernel& kernel) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  if (!inputs_.claim_name(name, kernel)) return;
  if (keyword == "array") return inputs_.check_array(declaration, kernel);
  if (keyword == "param") {
    if (const Variable* param = inputs_.check_param(declaration, kernel))
      kernel.body.push_back({Declare{param, param->definition}});
    return;
  }
  if (keyword != "output") return statements_.check_statement(statement, kernel.body);

  if (declaration.times != nullptr) {
    return scopes_.declare(name, report_.error(declaration.times->span, "misplaced", "a kernel has no time",
                                               "only a `model` is taken `at` given times"));
  }
  if (declaration.trigger) {
    return scopes_.declare(
        name, report_.error(declaration.trigger->condition->span, "misplaced", "a kernel has no events",
                            "only a `model` records values `when` a condition turns true"));
  }
  const auto in_output = observations_.enter_output();
  const Expr* value = declarations_.declared_value(declaration);
  if (value == nullptr) return scopes_.declare(name, nullptr);
  kernel.outputs.push_back(make_.variable(name.text, name.span, Variable::Role::bound, value->type));
  kernel.body.push_back({Declare{kernel.outputs.back(), value}});
  scopes_.declare(name, value->constant() != nullptr ? value : make_.reference(kernel.outputs.back()));
}

}  // namespace kernelc::dsl
