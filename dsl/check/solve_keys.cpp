#include <fmt/ranges.h>

#include <algorithm>

#include "dsl/check/checker.hpp"
#include "dsl/limits.hpp"

namespace kernelc::dsl {
namespace {

std::vector<std::string> solve_keys() {
  return {"method", "t0", "t1", "rtol", "atol", "dt", "dt0", "dt_max", "max_steps", "norm", "controller"};
}

}  // namespace

const Expr* Checker::check_key(const Settings& settings, std::string_view key, Kind kind) {
  const auto setting = settings.find(key);
  if (setting == settings.end()) return nullptr;
  const ast::Expr* syntax = setting->second->value;
  const Expr* value =
      sized(check(syntax), syntax != nullptr ? syntax->span : Span{}, fmt::format("`{}`", key));
  if (value == nullptr) return nullptr;
  if (value->uses.solution) {
    return error(syntax->span, "misplaced", fmt::format("`{}` cannot use a state or `t`", key),
                 "make it of params and constants");
  }
  return convert(value, {kind, key == "atol" ? value->type.shape : Shape{}}, syntax->span,
                 fmt::format("`{}`", key));
}

std::optional<ast::Name> Checker::chosen_name(const Settings& settings, std::string_view key,
                                              ast::Name fallback) {
  const auto setting = settings.find(key);
  if (setting == settings.end()) return fallback;
  const ast::Expr* syntax = setting->second->value;
  if (syntax == nullptr) return std::nullopt;
  if (const auto* name = std::get_if<ast::Name>(&syntax->node)) return *name;
  error(syntax->span, "type", fmt::format("`{}` takes a name", key),
        fmt::format("as in `{} = {}`", key, fallback.text));
  return std::nullopt;
}

Checker::Settings Checker::check_solve(const ast::Solve& solve, Span span) {
  SolveKeys& keys = context_.model->solve;
  Settings settings = gather(solve.settings, solve_keys());
  const bool every_key_read = settings.size() == solve.settings.size();
  keys.t0 = check_key(settings, "t0", Kind::real);
  keys.t1 = check_key(settings, "t1", Kind::real);
  keys.rtol = check_key(settings, "rtol", Kind::real);
  keys.atol = check_key(settings, "atol", Kind::real);
  keys.dt = check_key(settings, "dt", Kind::real);
  keys.dt0 = check_key(settings, "dt0", Kind::real);
  keys.dt_max = check_key(settings, "dt_max", Kind::real);
  keys.max_steps = check_key(settings, "max_steps", Kind::integer);
  if (!settings.contains("t1") && every_key_read) {
    error(span, "missing-key", "`solve` needs the end time, `t1`", "as in `solve { t1 = 10 }`");
  }

  std::optional<ast::Name> method = chosen_name(settings, "method", {"dopri5", span});
  if (!method) return settings;
  keys.method_span = method->span;
  keys.names_method =
      settings.contains("method") && (method->text != "auto" || find_item(tableaux_, *method) != nullptr);
  if (!keys.names_method) {
    const bool may_change = !settings.contains("dt") && context_.model->state_size() <= limits::stiff_states;
    method->text = may_change && auto_method_ == AutoMethod::stiff ? "rodas4" : "dopri5";
  }
  // A default is the library's, whatever the user has called by its name.
  const Override horizon(context_.horizon, keys.names_method ? context_.horizon : library_horizon_);
  if (TableauItem* item = find_item(tableaux_, *method)) {
    keys.method = proved_tableau(*item);
  } else if (method->text == "Radau" || method->text == "BDF" || method->text == "LSODA") {
    unknown(*method, "tableau", {}, "the method for stiff models is `rodas4`");
  } else if (method->text == "RK45" || method->text == "RK23") {
    unknown(*method, "tableau", {},
            fmt::format("SciPy's {} is `{}` here", method->text, method->text == "RK45" ? "dopri5" : "bs3"));
  } else {
    std::vector<std::string> known = tableaux_.names(context_.horizon);
    if (std::ranges::count(known, "auto") == 0) known.insert(known.begin(), "auto");
    unknown(*method, "tableau", known, fmt::format("the methods are {}", fmt::join(known, ", ")));
  }
  context_.failed |= keys.method == nullptr;
  if (keys.method != nullptr && keys.method->rosenbrock &&
      context_.model->state_size() > limits::stiff_states) {
    error(method->span, "limit",
          fmt::format("`{}` takes at most {} elements of states", method->text, limits::stiff_states),
          "use fewer, or an explicit method such as `dopri5`");
  }
  if (keys.method != nullptr && !keys.method->embedded && !settings.contains("dt") && every_key_read) {
    error(method->span, "missing-key",
          fmt::format("`{}` has no error estimate, so it needs a fixed step", method->text),
          "add `dt = ...`, or take an adaptive method such as `dopri5`");
  }
  return settings;
}

const Function* Checker::check_callback(const Settings& settings, std::string_view key, ast::Name fallback,
                                        const Exprs& arguments, std::string_view parameters) {
  const std::optional<ast::Name> name = chosen_name(settings, key, fallback);
  if (!name) return nullptr;
  const Override horizon(context_.horizon, settings.contains(key) ? context_.horizon : library_horizon_);
  const std::string form = fmt::format("a {} is a `fn ({})` that gives one real", key, parameters);
  const FunctionItem* item = find_item(functions_, *name);
  if (item == nullptr) return unknown(*name, "function", functions_.names(context_.horizon), form);
  if (item->syntax == nullptr) return nullptr;
  if (item->syntax->parameters.size() != arguments.size()) {
    return error(name->span, "arguments",
                 fmt::format("`{}` does not take {} arguments", name->text, arguments.size()), form);
  }
  const Function* function = instantiate(*item, arguments, name->span);
  if (function == nullptr || function->result == Type{Kind::real} || function->result == Type{Kind::integer})
    return function;
  return error(name->span, "type", fmt::format("`{}` gives `{}`", name->text, to_string(function->result)),
               form);
}

// This waits for the end of the model, since it needs to know all the states.
void Checker::check_step_control(const Settings& settings, Span span) {
  SolveKeys& keys = context_.model->solve;
  if (settings.contains("dt")) {
    for (const std::string_view key : {"rtol", "atol", "dt0", "dt_max", "norm", "controller"}) {
      if (!settings.contains(key)) continue;
      warn(settings.at(key)->key.span, "unused-key",
           fmt::format("`{}` has no effect, since `dt` fixes the step", key),
           "for error control, remove `dt`; `dt0` sets only the first step");
    }
    return;
  }
  keys.tests_stiffness = !keys.names_method && auto_method_ == AutoMethod::tested &&
                         context_.model->state_size() <= limits::stiff_states;
  const Type states{Kind::real, {context_.model->state_size()}};
  const Type atol = keys.atol != nullptr ? keys.atol->type : Type{};
  if (!atol.is_scalar() && atol != states) {
    error(settings.at("atol")->value->span, "shape",
          fmt::format("`atol` is `{}`, but the states have {} elements", to_string(atol), states.size()),
          "give a scalar, or one value for each element of the states, in the order declared");
    return;
  }
  const auto any = [&](const Type& type) {
    return make_.reference(make_.variable("", span, Variable::Role::bound, type));
  };
  const ast::Expr* norm = settings.contains("norm") ? settings.at("norm")->value : nullptr;
  const auto* name = norm != nullptr ? std::get_if<ast::Name>(&norm->node) : nullptr;
  const auto is_users = [&](const auto* entry) { return !sources_[entry->span.file].is_library; };
  keys.scales_atol =
      !settings.contains("atol") &&
      (name == nullptr || std::ranges::none_of(functions_.visible(name->text, context_.horizon), is_users));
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
