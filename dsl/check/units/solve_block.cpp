#include "dsl/check/units/solve_block.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/limits.hpp"
#include "dsl/walk.hpp"

namespace kernelc::dsl {
namespace {

std::vector<std::string> solve_keys() {
  return {"method", "t0",        "t1",   "rtol",       "atol",     "dt",   "dt0",
          "dt_max", "max_steps", "norm", "controller", "calculus", "saved"};
}

/// Whether it is written as `inf` or `-inf`, in one arm of an `if` at least, or names what is.
bool is_written_infinite(const Expr* key) {
  if (key == nullptr) return false;
  if (const auto* name = std::get_if<Reference>(&key->node))
    return is_written_infinite(name->variable->definition);
  const auto* apply = std::get_if<Apply>(&key->node);
  if (apply == nullptr) return false;
  const bool passes_on = apply->operation == Operation::negate || apply->operation == Operation::choose;
  return apply->operation == Operation::infinity ||
         (passes_on && std::ranges::any_of(apply->operands, is_written_infinite));
}

bool may_stop(const Model& model) {
  bool found = false;
  for (const Action& action : model.actions) {
    for (const Stmt& statement : action.body) {
      each_statement(statement, [&](const Stmt& one) {
        const auto* stop = std::get_if<Stop>(&one.node);
        found |= stop != nullptr && !stop->failure;
      });
    }
  }
  return found;
}

}  // namespace

Settings SolveBlock::check_keys(const ast::Solve& solve, Span span, Model& model) {
  SolveKeys& keys = model.solve;
  Settings settings = gather(solve.settings, solve_keys(), report_);
  const bool every_key_read = settings.size() == solve.settings.size();
  keys.t0 = check_key(settings, "t0", Kind::real);
  keys.t1 = check_key(settings, "t1", Kind::real);
  keys.rtol = check_key(settings, "rtol", Kind::real);
  keys.atol = check_key(settings, "atol", Kind::real);
  keys.dt = check_key(settings, "dt", Kind::real);
  keys.dt0 = check_key(settings, "dt0", Kind::real);
  keys.dt_max = check_key(settings, "dt_max", Kind::real);
  keys.max_steps = check_key(settings, "max_steps", Kind::integer);

  keys.may_be_endless = solving_.may_be_endless || is_written_infinite(keys.t1);
  choose_method(settings, span, model);
  if (keys.method != nullptr && !keys.method->embedded && !settings.contains("dt") && every_key_read) {
    report_.error(keys.method_span, "missing-key",
                  fmt::format("`{}` has no error estimate, so it needs a fixed step", keys.method->name),
                  "add `dt = ...`, or take an adaptive method such as `dopri5`");
  }
  return settings;
}

const Expr* SolveBlock::check_key(const Settings& settings, std::string_view key, Kind kind) {
  const auto setting = settings.find(key);
  if (setting == settings.end()) return nullptr;
  const ast::Expr* syntax = setting->second->value;
  const Expr* value = operations_.sized(expressions_.check(syntax), syntax != nullptr ? syntax->span : Span{},
                                        fmt::format("`{}`", key));
  if (value == nullptr) return nullptr;
  if (value->uses.solution) {
    return report_.error(syntax->span, "misplaced", fmt::format("`{}` cannot use a state or `t`", key),
                         "make it of params and constants");
  }
  return operations_.convert(value, {kind, key == "atol" ? value->type.shape : Shape{}}, syntax->span,
                             fmt::format("`{}`", key));
}

std::optional<ast::Name> SolveBlock::chosen_name(const Settings& settings, std::string_view key,
                                                 ast::Name fallback) {
  const auto setting = settings.find(key);
  if (setting == settings.end()) return fallback;
  const ast::Expr* syntax = setting->second->value;
  if (syntax == nullptr) return std::nullopt;
  if (const auto* name = std::get_if<ast::Name>(&syntax->node)) return *name;
  report_.error(syntax->span, "type", fmt::format("`{}` takes a name", key),
                fmt::format("as in `{} = {}`", key, fallback.text));
  return std::nullopt;
}

void SolveBlock::choose_method(const Settings& settings, Span span, Model& model) {
  SolveKeys& keys = model.solve;
  std::optional<ast::Name> method = chosen_name(settings, "method", {"dopri5", span});
  if (!method) return;
  keys.method_span = method->span;
  keys.names_method =
      settings.contains("method") &&
      (method->text != "auto" || tableaux_.items().find(*method, scopes_.horizon()) != nullptr);
  if (!keys.names_method) {
    const bool may_change = !settings.contains("dt") && model.state_size() <= limits::stiff_states;
    method->text = may_change && solving_.auto_method == AutoMethod::stiff ? "rodas4" : "dopri5";
  }
  // A default is the library's, whatever the user has called by its name.
  const Horizon horizon = keys.names_method ? scopes_.horizon() : imports_.library_horizon();
  if (const TableauItem* item = tableaux_.items().find(*method, horizon)) {
    keys.method = tableaux_.proved(*item);
  } else if (method->text == "Radau" || method->text == "BDF" || method->text == "LSODA") {
    unknown_.report(*method, "tableau", {}, "the method for stiff models is `rodas4`");
  } else if (method->text == "RK45" || method->text == "RK23") {
    unknown_.report(
        *method, "tableau", {},
        fmt::format("SciPy's {} is `{}` here", method->text, method->text == "RK45" ? "dopri5" : "bs3"));
  } else {
    std::vector<std::string> known = tableaux_.items().names(horizon);
    if (std::ranges::count(known, "auto") == 0) known.insert(known.begin(), "auto");
    unknown_.report(*method, "tableau", known, fmt::format("the methods are {}", fmt::join(known, ", ")));
  }
  if (keys.method == nullptr) report_.fail_silently();
  if (keys.method != nullptr && keys.method->rosenbrock && model.state_size() > limits::stiff_states) {
    report_.error(method->span, "limit",
                  fmt::format("`{}` takes at most {} elements of states", method->text, limits::stiff_states),
                  "use fewer, or an explicit method such as `dopri5`");
  }
}

const Function* SolveBlock::check_callback(const Settings& settings, std::string_view key, ast::Name fallback,
                                           const Exprs& arguments, std::string_view parameters) {
  const std::optional<ast::Name> name = chosen_name(settings, key, fallback);
  if (!name) return nullptr;
  const Horizon horizon = settings.contains(key) ? scopes_.horizon() : imports_.library_horizon();
  const std::string form = fmt::format("a {} is a `fn ({})` that gives one real", key, parameters);
  const FunctionItem* item = functions_.items().find(*name, horizon);
  if (item == nullptr) return unknown_.report(*name, "function", functions_.items().names(horizon), form);
  if (item->syntax == nullptr) return nullptr;
  if (item->syntax->parameters.size() != arguments.size()) {
    return report_.error(name->span, "arguments",
                         fmt::format("`{}` does not take {} arguments", name->text, arguments.size()), form);
  }
  const Function* function = functions_.instantiate(*item, arguments, name->span);
  if (function == nullptr || function->result == Type{Kind::real} || function->result == Type{Kind::integer})
    return function;
  return report_.error(name->span, "type",
                       fmt::format("`{}` gives `{}`", name->text, to_string(function->result)), form);
}

void SolveBlock::take_library_method(std::string_view name, SolveKeys& keys) {
  keys.method =
      tableaux_.proved(*tableaux_.items().find({name, keys.method_span}, imports_.library_horizon()));
}

void SolveBlock::suit_noise(const Settings& settings, Span span, Model& model) {
  SolveKeys& keys = model.solve;
  if (!settings.contains("dt")) {
    report_.error(span, "missing-key", "a model with noise needs a fixed step",
                  "add `dt = ...` to its `solve`", Note{model.noises[0]->span, "the noise is"});
  }
  const Tableau* named = keys.method;
  take_library_method("euler", keys);
  if (keys.names_method && named != keys.method) {
    report_.error(keys.method_span, "method", fmt::format("`{}` is not a method for noise", named->name),
                  "leave the method to `auto`, or take `euler`");
  }
}

void SolveBlock::suit_constraints(Model& model) {
  SolveKeys& keys = model.solve;
  if (model.state_size() > limits::stiff_states) {
    report_.error(
        model.constraints[0], "limit",
        fmt::format("a model with constraints has at most {} elements of states", limits::stiff_states),
        "use fewer");
  } else if (!keys.names_method) {
    take_library_method("rodas5p", keys);
  } else if (!keys.method->rosenbrock) {
    report_.error(keys.method_span, "method",
                  fmt::format("`{}` is explicit, so it cannot keep to a constraint", keys.method->name),
                  "leave the method to `auto`, or take `rodas5p`",
                  Note{model.constraints[0], "the constraint is"});
  }
}

void SolveBlock::check_calculus(const Settings& settings, Model& model) {
  if (!settings.contains("calculus")) return;
  const std::optional<ast::Name> name = chosen_name(settings, "calculus", {"stratonovich", {}});
  if (!name) return;
  if (name->text == "stratonovich") {
    model.solve.calculus = Calculus::stratonovich;
  } else if (name->text != "ito") {
    unknown_.report(*name, "calculus", {"ito", "stratonovich"}, "it is `ito` or `stratonovich`");
  }
}

void SolveBlock::check_saved(const Settings& settings, Model& model) {
  if (!settings.contains("saved")) return;
  const std::optional<ast::Name> name = chosen_name(settings, "saved", {"after", {}});
  if (!name) return;
  model.solve.saves_after_actions = name->text == "after";
  if (name->text != "after" && name->text != "before")
    unknown_.report(*name, "moment", {"before", "after"}, "values are saved `before` or `after` actions");
}

void SolveBlock::finish(const Settings& settings, Span span, Model& model) {
  check_calculus(settings, model);
  check_saved(settings, model);
  if (!model.noises.empty()) {
    suit_noise(settings, span, model);
  } else if (!model.constraints.empty()) {
    suit_constraints(model);
  } else if (model.solve.may_be_endless && !model.solve.names_method && !settings.contains("dt") &&
             solving_.auto_method != AutoMethod::untested && !may_stop(model) &&
             model.state_size() <= limits::stiff_states) {
    // Near its steady state, every model is stiff.
    take_library_method("rodas4", model.solve);
  }
  check_step_control(settings, span, model);
}

void SolveBlock::check_step_control(const Settings& settings, Span span, Model& model) {
  SolveKeys& keys = model.solve;
  if (settings.contains("dt")) {
    for (const std::string_view key : {"rtol", "atol", "dt0", "dt_max", "norm", "controller"}) {
      if (!settings.contains(key)) continue;
      report_.warn(settings.at(key)->key.span, "unused-key",
                   fmt::format("`{}` has no effect, since `dt` fixes the step", key),
                   "for error control, remove `dt`; `dt0` sets only the first step");
    }
    return;
  }
  keys.tests_stiffness = !keys.names_method && !keys.method->rosenbrock &&
                         solving_.auto_method == AutoMethod::tested &&
                         model.state_size() <= limits::stiff_states;
  const Type states{Kind::real, {model.state_size()}};
  const Type atol = keys.atol != nullptr ? keys.atol->type : Type{};
  if (!atol.is_scalar() && atol != states) {
    report_.error(
        settings.at("atol")->value->span, "shape",
        fmt::format("`atol` is `{}`, but the states have {} elements", to_string(atol), states.size()),
        "give a scalar, or one value for each element of the states, in the order declared");
    return;
  }
  const auto any = [&](const Type& type) {
    return make_.reference(make_.variable("", span, Variable::Role::bound, type));
  };
  const ast::Expr* norm = settings.contains("norm") ? settings.at("norm")->value : nullptr;
  const auto* name = norm != nullptr ? std::get_if<ast::Name>(&norm->node) : nullptr;
  keys.scales_atol = !settings.contains("atol") &&
                     (name == nullptr || !functions_.items().is_users(name->text, scopes_.horizon()));
  keys.norm =
      check_callback(settings, "norm", {"rms_norm", span},
                     {any(states), any(states), any(states), any(keys.scales_atol ? states : atol), any({})},
                     "err, y0, y1, atol, rtol");
  keys.controller = check_callback(
      settings, "controller", {"pi_control", span},
      {any({}), any({}), any({Kind::boolean}), make_.integer(span, keys.method->estimate_order())},
      "err, prev_err, accepted, order");
}

}  // namespace kernelc::dsl
