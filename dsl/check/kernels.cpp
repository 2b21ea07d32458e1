#include "dsl/check/checker.hpp"

namespace kernelc::dsl {

void Checker::check_item(const ast::Kernel& syntax) {
  Kernel kernel{{.name = std::string(syntax.name.text), .span = syntax.name.span}};
  context_.unit = context_.kernel = &kernel;
  context_.body = &syntax.body;
  const Scope scope(*this);
  for (const ast::Stmt& statement : syntax.body) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      check_kernel_declaration(*declaration, statement.span);
    } else {
      check_statement(statement, kernel.body);
    }
  }
  if (kernel.outputs.empty() && !context_.failed) {
    error(kernel.span, "missing-output", fmt::format("`{}` has no output", kernel.name),
          "give a result, as in `output y = x^2`");
  }
  declare_item(units_, syntax.name, true);
  program_.units.emplace_back(std::move(kernel));
}

void Checker::check_kernel_declaration(const ast::Declaration& declaration, Span span) {
  Kernel& kernel = *context_.kernel;
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  if (!claim_name(name)) return;
  if (keyword == "array") return check_array(declaration);
  if (keyword == "param") {
    if (const Variable* param = check_param(declaration))
      kernel.body.push_back({Declare{param, param->definition}});
    return;
  }
  if (keyword != "output") return check_node(declaration, span, kernel.body);

  if (declaration.times != nullptr) {
    return declare(name, error(declaration.times->span, "misplaced", "a kernel has no time",
                               "only a `model` is taken `at` given times"));
  }
  const Override in_output(context_.in_output, true);
  const Expr* value = declared_value(declaration);
  if (value == nullptr) return declare(name, nullptr);
  kernel.outputs.push_back(make_.variable(name.text, name.span, Variable::Role::bound, value->type));
  kernel.body.push_back({Declare{kernel.outputs.back(), value}});
  declare(name, value->constant() != nullptr ? value : make_.reference(kernel.outputs.back()));
}

const Expr* Checker::note_draws(std::string_view name, const Expr* value) {
  if (context_.kernel != nullptr && value != nullptr && value->uses.draw)
    context_.kernel->drawing_names.emplace(name);
  return value;
}

}  // namespace kernelc::dsl
