#include <algorithm>

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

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

  const Override differentiating(context_.may_differentiate, true);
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

const Expr* Checker::call_derivative(const ast::Call& call, Span span) {
  const Exprs arguments = check_all(call.arguments);
  if (context_.model != nullptr) {
    return error(call.function.span, "unsupported", "this version of kernelc has no `diff` in a model",
                 "add the derivative's own equations as states");
  }
  if (!context_.may_differentiate) {
    return error(call.function.span, "misplaced", "`diff` stands only in an `output`",
                 "write `output slope = diff(value, param)`; later lines may use `slope`");
  }
  if (!count_matches(call.function, arguments.size(), 2) || std::ranges::count(arguments, nullptr) > 0)
    return nullptr;
  const Expr* value =
      sized(make_.promote(arguments[0], Kind::real), call.arguments[0]->span, "what `diff` is of");
  if (value == nullptr) return nullptr;
  if (value->type.kind == Kind::boolean)
    return error(call.arguments[0]->span, "type", "a `bool` has no derivative", "`diff` takes numbers");

  const Span by = call.arguments[1]->span;
  const auto* reference = std::get_if<Reference>(&arguments[1]->node);
  if (reference == nullptr || reference->variable->role != Variable::Role::param) {
    return error(by, "type", "`diff` is by the name of a `param`",
                 "for one element of a param, index the result, as in `diff(y, p)[0]`");
  }
  const Variable* param = reference->variable;
  if (param->type.kind != Kind::real) {
    return error(by, "type",
                 fmt::format("`diff` is by a real, but `{}` is `{}`", param->name, to_string(param->type)),
                 "declare real params, and make this value of them");
  }
  if (param->type.size() > limits::derivatives) {
    return error(by, "limit", fmt::format("`diff` is by at most {} elements", limits::derivatives),
                 "make the elements that matter a param of their own");
  }
  context_.kernel->differentiated.insert(param);
  return make_.derivative(span, value, param);
}

}  // namespace kernelc::dsl
