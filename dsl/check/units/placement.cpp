#include "dsl/check/units/placement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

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
    const Queueing queueing = action.queueing.value_or(Queueing{});
    for (const Variable* capture : queueing.captures) readers.push_back({capture->definition, capture->span});
    for (const Expr* value : {action.condition, action.guard, queueing.delay, queueing.priority}) {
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

/// Whether any part is such, or any part of a `let` or an equation that it reads.
bool reaches(const Model& model, const Expr* value, const std::function<bool(const Expr&)>& is_sought) {
  std::vector<const Expr*> pending = {value};
  std::set<const Variable*> followed;
  bool is_found = false;
  const auto follow = [&](const Variable* read) {
    if (!followed.insert(read).second) return;
    if (read->role == Variable::Role::deferred || read->role == Variable::Role::param)
      pending.push_back(read->definition);
    const auto state = std::ranges::find(model.states, read, &State::slope);
    if (state == model.states.end()) return;
    for (const Stmt& statement : model.equations) {
      each_statement(statement, [&](const Stmt& one) {
        const auto* equation = std::get_if<Assign>(&one.node);
        if (equation != nullptr && equation->variable == state->derivative)
          pending.push_back(equation->value);
      });
    }
  };
  while (!pending.empty() && !is_found) {
    each_part(std::exchange(pending, {}), [&](const Expr& part) {
      is_found |= is_sought(part);
      if (const auto* name = std::get_if<Reference>(&part.node)) follow(name->variable);
      return true;
    });
  }
  return is_found;
}

// The checker has refused a delay that stands in the partial derivative itself.
void check_partials_of_slopes(const Model& model, Reporter& report) {
  std::vector<const Expr*> values = values_in(model.equations);
  for (const Reader& reader : readers_outside_equations(model)) values.push_back(reader.value);
  each_part(std::move(values), [&](const Expr& part) {
    const auto* derivative = std::get_if<Derivative>(&part.node);
    if (derivative != nullptr && derivative->is_partial &&
        reaches(model, derivative->value, [](const Expr& inner) { return inner.uses.delay; })) {
      report.error(part.span, "misplaced", "a partial derivative cannot be of an equation with a delay",
                   "write the tangent equation out, with a delay of its own");
    }
    return part.uses.partial;
  });
}

// Unless the grid stretches with it, the derivative would be the slope of a rough path.
void check_derivatives_by_times(const Model& model, Reporter& report) {
  for (const Variable* input : model.params) {
    if (!model.differentiated.contains(input) || !moves_end_alone(model, *input)) continue;
    report.error(
        input->span, "noise",
        fmt::format("`{}` moves an end of the span along a path with noise, which has no derivative by it",
                    input->name),
        fmt::format("let the steps stretch with it, as in `dt = {} / 100`", input->name));
  }
}

}  // namespace

bool moves_end_alone(const Model& model, const Variable& input) {
  const auto moves = [&](const Expr* time) {
    return reaches(model, time, [&](const Expr& part) {
      const auto* name = std::get_if<Reference>(&part.node);
      return name != nullptr && name->variable == &input;
    });
  };
  return (moves(model.solve.t0) || moves(model.solve.t1)) && !moves(model.solve.dt);
}

void check_placement(const Model& model, Reporter& report) {
  if (model.has_delays && !model.partials_by.empty()) check_partials_of_slopes(model, report);
  if (!model.noises.empty()) {
    check_noise(model, report);
    check_derivatives_by_times(model, report);
  }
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
