#include "dsl/check/units/models.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/check/units/placement.hpp"
#include "dsl/check/units/slopes.hpp"
#include "dsl/words.hpp"

namespace kernelc::dsl {

Model Models::check_model(const ast::Model& syntax, Horizon horizon) {
  Model model{{.name = std::string(syntax.name.text), .span = syntax.name.span}};
  model.time = make_.variable("t", syntax.name.span, Variable::Role::time, {});
  const Reporter::Mark start = report_.mark();
  const auto inside = scopes_.enter({BodyKind::model, horizon, syntax.name.text, &syntax.body});
  const auto observed = observations_.observe(model);
  scopes_.declare({"t", syntax.name.span}, make_.reference(model.time));

  Equations::Claims claims;
  Reactions::Network network;
  const ast::Stmt* solve = nullptr;
  Settings settings;
  for (const ast::Stmt& statement : syntax.body) {
    if (const auto* declaration = std::get_if<ast::Declaration>(&statement.node)) {
      check_declaration(*declaration, model);
    } else if (const auto* when = std::get_if<ast::When>(&statement.node)) {
      model.actions.push_back(actions_.check_when(*when));
    } else if (const auto* at = std::get_if<ast::At>(&statement.node)) {
      model.actions.push_back(actions_.check_at(*at, statement.span));
    } else if (const auto* keys = std::get_if<ast::Solve>(&statement.node)) {
      if (solve != nullptr) {
        report_.error(statement.span, "duplicate-name", "a model has one `solve`", "put all the keys in it",
                      Note{solve->span, "the first is"});
      }
      solve = &statement;
      settings = solve_block_.check_keys(*keys, statement.span, model);
    } else {
      statements_.check_statement(statement, model.equations);
      if (holds_statement<ast::Broken>(statement)) continue;
      equations_.claim_elements(statement, claims);
      reactions_.gather(statement, network);
    }
  }
  reactions_.give_equations(network, model.equations, claims);
  check_initial_params(syntax);

  model.drawing_names = draws_.take_drawing_names();
  for (const Variable* noise : model.noises) model.drawing_names.insert(noise->name);
  for (const Action& action : model.actions) {
    if (action.queueing && action.queueing->priority != nullptr) model.drawing_names.insert(tie_break_name);
  }

  // A run may give all the keys.
  if (solve == nullptr) settings = solve_block_.check_keys({}, model.span, model);

  // What seems to be missing may be in a line that did not parse.
  if (std::ranges::none_of(syntax.body, holds_statement<ast::Broken>)) {
    equations_.check_one_each(claims, model);
    if (model.state_size() == 0 && !report_.has_failed_since(start)) {
      report_.error(model.span, "missing-equation", fmt::format("`{}` has no state", model.name),
                    "declare one, as in `state x = 1`, with `x' = -x`");
    }
  }
  if (!report_.has_failed_since(start)) check_placement(model, report_);
  if (model.reads_slopes() && !report_.has_failed_since(start)) {
    order_equations(model, report_);
    check_slopes_in_actions(model, report_);
  }
  if (!report_.has_failed_since(start))
    solve_block_.finish(settings, solve != nullptr ? solve->span : model.span, model);
  return model;
}

void Models::check_declaration(const ast::Declaration& declaration, Model& model) {
  const std::string_view keyword = declaration.keyword.text;
  const ast::Name name = declaration.binding.name;
  if (!inputs_.claim_name(name, model)) return;
  if (keyword == "param") return static_cast<void>(inputs_.check_param(declaration, model));
  if (keyword == "array") return inputs_.check_array(declaration, model);
  if (keyword == "state" || keyword == "var") return check_state(declaration, model);
  if (keyword == "noise") return check_noise(declaration, model);
  if (declaration.trigger) return check_record(declaration, model);

  const auto place = keyword == "output" ? observations_.enter_output() : observations_.enter_definition();
  if (declaration.times != nullptr) return check_saved(declaration, model);
  const auto lazily = folding_.lazily(keyword == "let");
  const Expr* value = declarations_.declared_value(declaration);
  if (keyword == "output" && value != nullptr) {
    model.outputs.push_back(make_.variable(name.text, name.span, Variable::Role::named, value->type, value));
  }
  scopes_.declare(name, make_.named(name, value));
}

void Models::check_state(const ast::Declaration& declaration, Model& model) {
  const ast::Name name = declaration.binding.name;
  const auto drawing = draws_.allow();
  const Expr* value = declarations_.declared_value(declaration);
  if (value != nullptr && value->uses.slope) {
    value = report_.error(declaration.value->span, "misplaced",
                          "an initial value cannot use a state's derivative",
                          "name the right-hand side with `let`, and use that here and in the equation");
  }
  if (value == nullptr) return scopes_.declare(name, nullptr);

  const bool is_var = declaration.keyword.text == "var";
  if (!is_var && value->type.kind != Kind::real) {
    return scopes_.declare(
        name,
        report_.error(name.span, "type",
                      fmt::format("a state is `real`, but this is `{}`", to_string(value->type)),
                      value->type.kind == Kind::complex ? "keep its real and imaginary parts as two states"
                                                        : "only a real can change smoothly"));
  }
  const Variable* state = make_.variable(name.text, name.span, Variable::Role::state, value->type, value);
  model.states_and_vars.push_back(state);
  const Variable* derivative =
      is_var ? nullptr : make_.variable(name.text, name.span, Variable::Role::assigned, value->type);
  scopes_.declare(name, make_.reference(state), derivative);
  if (is_var) return model.vars.push_back(state);
  model.states.push_back({state, derivative});
}

// Any other name would be an input already, or mean nothing to whoever runs the model.
void Models::check_initial_params(const ast::Model& syntax) {
  std::set<std::string_view> lets;
  std::vector<const ast::Declaration*> initial;
  for (const ast::Stmt& statement : syntax.body) {
    const auto* declaration = std::get_if<ast::Declaration>(&statement.node);
    if (declaration == nullptr) continue;
    if (declaration->keyword.text == "let") lets.insert(declaration->binding.name.text);
    if (input_name(declaration->binding.name.text) != declaration->binding.name.text)
      initial.push_back(declaration);
  }
  for (const ast::Declaration* declaration : initial) {
    const ast::Name name = declaration->binding.name;
    const std::string_view keyword = declaration->keyword.text;
    const bool is_scalar_input =
        (keyword == "param" || keyword == "var") && declaration->binding.shape.empty();
    if (is_scalar_input && lets.contains(input_name(name.text))) continue;
    report_.error(name.span, "misplaced",
                  fmt::format("`{}` must be a `param` or a `var` with no shape, beside a `let {}`", name.text,
                              input_name(name.text)),
                  "the initial value of a state is an input already, under the state's name");
  }
}

void Models::check_noise(const ast::Declaration& declaration, Model& model) {
  const ast::Name name = declaration.binding.name;
  const std::optional<Type> type = declarations_.declared_type(declaration.binding, {});
  if (!type) return scopes_.declare(name, nullptr);
  if (type->kind != Kind::real) {
    return scopes_.declare(name, report_.error(name.span, "type", "a noise is `real`", "leave the type out"));
  }
  model.noises.push_back(make_.variable(name.text, name.span, Variable::Role::noise, *type));
  scopes_.declare(name, make_.reference(model.noises.back()));
}

void Models::check_saved(const ast::Declaration& declaration, Model& model) {
  const ast::Name name = declaration.binding.name;
  const Expr* value = declarations_.declared_value(declaration);
  const Expr* times = actions_.check_times(declaration.times);
  if (value != nullptr && value->uses.observed) {
    value = report_.error(declaration.value->span, "misplaced",
                          "a record, a peak or saved values cannot be taken `at` other times",
                          "save the states' own expression, and combine the two in a later output");
  }
  if (value == nullptr || times == nullptr) return scopes_.declare(name, nullptr);
  // A time that is never reached gives NaN, which only a real can hold.
  value = make_.promote(value, Kind::real);
  Type type = value->type;
  type.shape.insert(type.shape.begin(), times->type.shape.begin(), times->type.shape.end());
  const Variable* output = make_.variable(name.text, name.span, Variable::Role::observed, type, value);
  model.outputs.push_back(output);
  model.saved.push_back({output, times});
  scopes_.declare(name, make_.reference(output));
}

void Models::check_record(const ast::Declaration& declaration, Model& model) {
  const ast::Name name = declaration.binding.name;
  Action action = actions_.check_trigger(*declaration.trigger);
  if (declaration.binding.shape.empty()) {
    return scopes_.declare(
        name, report_.error(
                  name.span, "shape", "a record needs the number of firings to keep",
                  fmt::format("as in `output {0}[100] = ...`; `{0}[1]` keeps only the first", name.text)));
  }
  std::optional<Type> type = declarations_.declared_type({name, {declaration.binding.shape[0]}}, {});
  const Expr* value = check_recorded_value(declaration);
  if (!type || value == nullptr) return scopes_.declare(name, nullptr);
  type->kind = value->type.kind;
  type->shape.insert(type->shape.end(), value->type.shape.begin(), value->type.shape.end());

  const Variable* output = make_.variable(name.text, name.span, Variable::Role::observed, *type, value);
  const Variable* count = make_.variable(output->name + ".count", name.span, Variable::Role::observed,
                                         {Kind::integer}, make_.integer(name.span, 0));
  model.outputs.insert(model.outputs.end(), {output, count});
  action.record = {output, count};
  model.actions.push_back(std::move(action));
  scopes_.declare(name, make_.reference(output));
}

// The first size in the brackets counts firings, and any others are the value's own.
const Expr* Models::check_recorded_value(ast::Declaration declaration) {
  declaration.binding.shape.erase(declaration.binding.shape.begin());
  const auto in_output = observations_.enter_output();
  const Expr* value = declarations_.declared_value(declaration);
  if (value == nullptr) return nullptr;
  if (value->uses.observed) {
    return report_.error(declaration.value->span, "misplaced",
                         "a record, a peak or saved values cannot be recorded",
                         "record the states' own expression, and combine the two in a later output");
  }
  // A row that is never reached gives NaN, which only a real can hold.
  return make_.promote(value, Kind::real);
}

}  // namespace kernelc::dsl
