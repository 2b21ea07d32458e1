#include <algorithm>

#include "dsl/check/checker.hpp"

namespace kernelc::dsl {
namespace {

bool is_broken(const ast::Stmt& statement) {
  if (const auto* loop = std::get_if<ast::For>(&statement.node))
    return std::ranges::any_of(loop->body, is_broken);
  if (const auto* branch = std::get_if<ast::If>(&statement.node)) {
    return std::ranges::any_of(branch->then_block, is_broken) ||
           std::ranges::any_of(branch->else_block, is_broken);
  }
  return std::holds_alternative<ast::Broken>(statement.node);
}

}  // namespace

void Checker::check_item(const ast::Model& syntax) {
  Model model{{.name = std::string(syntax.name.text), .span = syntax.name.span}};
  model.time = make_.variable("t", syntax.name.span, Variable::Role::time, {});
  context_.unit = context_.model = &model;
  context_.body = &syntax.body;
  state_positions_.clear();
  peaks_.clear();
  const Scope scope(*this);
  declare({"t", syntax.name.span}, make_.reference(model.time));

  Claims claims;
  const ast::Stmt* solve = nullptr;
  Settings settings;
  for (const ast::Stmt& statement : syntax.body) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    if (declaration != nullptr) {
      check_model_declaration(*declaration);
    } else if (const auto* keys = std::get_if<ast::Solve>(&statement.node)) {
      if (solve != nullptr) {
        error(statement.span, "duplicate-name", "a model has one `solve`", "put all the keys in it",
              Note{solve->span, "the first is"});
      }
      solve = &statement;
      settings = check_solve(*keys, statement.span);
    } else {
      check_statement(statement, model.equations);
      if (!is_broken(statement)) claim_elements(statement, claims);
    }
  }

  // What seems to be missing may be in a line that did not parse.
  if (std::ranges::none_of(syntax.body, is_broken)) {
    check_one_equation_each(claims);
    if (model.state_size() == 0 && !context_.failed) {
      error(model.span, "missing-equation", fmt::format("`{}` has no state", model.name),
            "declare one, as in `state x = 1`, with `x' = -x`");
    }
    if (solve == nullptr)
      error(model.span, "missing-key", fmt::format("`{}` has no `solve`", model.name),
            "add `solve { t1 = 10 }`");
  }
  if (solve != nullptr && !context_.failed) check_step_control(settings, solve->span);
  declare_item(units_, syntax.name, true);
  program_.units.emplace_back(std::move(model));
}

void Checker::check_model_declaration(const ast::Declaration& declaration) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  if (!claim_name(name)) return;
  if (keyword == "param") return static_cast<void>(check_param(declaration));
  if (keyword == "array") return check_array(declaration);
  if (keyword == "state" || keyword == "var") return check_state(declaration);

  const Override in_output(context_.in_output, keyword == "output");
  const Override after_the_run(context_.may_read_outputs, true);
  if (declaration.times != nullptr) return check_saved(declaration);
  const Override lazily(lazy_, keyword == "let");
  const Expr* value = declared_value(declaration);
  if (keyword == "output" && value != nullptr) {
    context_.model->outputs.push_back(
        make_.variable(name.text, name.span, Variable::Role::named, value->type, value));
  }
  declare(name, name_value(name, value));
}

void Checker::check_state(const ast::Declaration& declaration) {
  Model& model = *context_.model;
  const ast::Name name = declaration.binding.name;
  const Override drawing(context_.may_draw, true);
  const Expr* value = declared_value(declaration);
  if (value == nullptr) return declare(name, nullptr);

  const bool is_var = declaration.keyword.text == "var";
  if (!is_var && value->type.kind != Kind::real) {
    return declare(
        name,
        error(name.span, "type", fmt::format("a state is `real`, but this is `{}`", to_string(value->type)),
              value->type.kind == Kind::complex ? "keep its real and imaginary parts as two states"
                                                : "only a real can change smoothly"));
  }
  const Variable* state = make_.variable(name.text, name.span, Variable::Role::state, value->type, value);
  model.states_and_vars.push_back(state);
  declare(name, make_.reference(state));
  if (is_var) return model.vars.push_back(state);
  state_positions_[state] = model.states.size();
  model.states.push_back(
      {state, make_.variable(name.text, name.span, Variable::Role::assigned, value->type), {}});
}

}  // namespace kernelc::dsl
