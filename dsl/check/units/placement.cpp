#include "dsl/check/units/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "dsl/walk.hpp"

namespace kernelc::dsl {
namespace {

/// A value outside the equations, and where to report it.
struct Reader {
  const Expr* value;
  Span span;
};

std::vector<Reader> readers_outside_equations(const Model& model) {
  std::vector<Reader> readers;
  for (const Variable* output : model.outputs) readers.push_back({output->definition, output->span});
  for (const Variable* state : model.states_and_vars) readers.push_back({state->definition, state->span});
  for (const Action& action : model.actions) {
    for (const Expr* value : values_in(action.body)) readers.push_back({value, action.span});
    for (const Expr* value : {action.condition, action.guard}) {
      if (value != nullptr) readers.push_back({value, action.span});
    }
  }
  return readers;
}

void check_noise(const Model& model, Reporter& report) {
  if (!model.constraints.empty()) {
    report.error(model.constraints[0], "misplaced", "a model with noise cannot have constraints",
                 "solve this for its state, and name the result with `let`",
                 Note{model.noises[0]->span, "the noise is"});
  }
  for (const auto& [value, span] : readers_outside_equations(model)) {
    if (value->uses.noise) {
      report.error(span, "misplaced", "white noise has no value at one time, so only equations may use it",
                   "for its integral, add `state W` with `W' = w`");
    } else if (value->uses.slope) {
      report.error(span, "misplaced", "in a model with noise, only equations may use a state's derivative",
                   "name the part without noise with `let`, and use that");
    }
  }
}

// Its value before `t0` would be the one at `t0`, which the constraint is yet to determine.
void check_delays_in_constraints(const Model& model, Reporter& report) {
  const auto is_algebraic = [&](const Variable* read) {
    const auto state = std::ranges::find(model.states, read, &State::value);
    return state != model.states.end() && std::ranges::count(state->is_algebraic, true) > 0;
  };
  const auto check = [&](const Expr& part) {
    const auto* delayed = std::get_if<Delayed>(&part.node);
    if (delayed != nullptr && delayed->before == nullptr &&
        std::ranges::any_of(delayed->states_and_vars, is_algebraic)) {
      report.error(part.span, "arguments", "a constraint needs to be told what this was before `t0`",
                   "as in `delayed(z, tau, 0)`");
    }
    return part.uses.delay;
  };
  for (const Stmt& statement : model.equations) {
    each_statement(statement, [&](const Stmt& one) {
      if (const auto* constraint = std::get_if<Constraint>(&one.node)) each_part({constraint->value}, check);
    });
  }
}

}  // namespace

void check_placement(const Model& model, Reporter& report) {
  if (model.has_delays) check_delays_in_constraints(model, report);
  if (!model.noises.empty()) check_noise(model, report);
  for (const Variable* state : model.states_and_vars) {
    if (!state->definition->uses.delay && !state->definition->uses.partial) continue;
    report.error(state->span, "misplaced", "an initial value cannot use `delayed` or `diff`",
                 "write the formula out");
  }
  for (const Action& action : model.actions) {
    for (const Expr* value : values_in(action.body)) {
      if (!value->uses.partial) continue;
      report.error(action.span, "misplaced", "the block of an action cannot use a partial derivative",
                   "write the formula out");
    }
  }
  for (const Peak& peak : model.peaks) {
    if (!peak.height->definition->uses.partial) continue;
    report.error(peak.height->span, "misplaced", "a peak cannot be of a partial derivative",
                 "write the formula out");
  }
}

}  // namespace kernelc::dsl
