#include "compiler/solve/problem/structure.hpp"

#include <algorithm>

#include "compiler/ir/dataflow.hpp"
#include "compiler/lower/interface.hpp"
#include "compiler/solve/problem/equations.hpp"
#include "compiler/solve/problem/feedback.hpp"

namespace kernelc::solve {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;

/// Whether each slope follows from the state at hand, in a way that the equations show on their own.
bool is_plain(const dsl::Model& model) {
  return model.noises.empty() && model.constraints.empty() && !model.has_delays && model.partials_by.empty();
}

/// The equations lowered on their own, as a function of unknowns.
struct RightHandSide {
  ir::Function function;
  Value t;
  Values t_and_vars;
  std::vector<Component> components;
  Values values;
  Values derivatives;
};

/// A state with more elements than `most_listed` has one component for them all.
RightHandSide lower_alone(const dsl::Model& model, std::int64_t most_listed) {
  lower::Lowering lowering(model, Precision::f64);
  lowering.spills.largest_in_registers = most_listed;
  lowering.most_copies = std::max(lowering.most_copies, most_listed);
  ir::Builder& build = lowering.build;
  lower::Environment params;
  lower::Environment moment{.outer = &params};
  lower::Evaluator evaluator(lowering, moment);
  const auto unknown = [&](const dsl::Variable& variable, const std::function<void(Value)>& each) {
    const ir::Type type = lowering.type_of(variable.type.kind);
    return evaluator.tensors.generate(type, variable.type.shape, [&](Value position) {
      const Value value = lower::read_parts(
          build, type, position, [&](Value at) { return build.access(Op::input, part_type(type), 0, at); });
      each(value);
      return value;
    });
  };

  lower::Interface(model, lowering, evaluator.flow).bind_arrays(params);
  RightHandSide side;
  std::vector<lower::Place> slopes;
  for (const dsl::Variable* param : model.params) params.values[param] = unknown(*param, [](Value) {});
  for (const dsl::Variable* var : model.vars)
    moment.values[var] = unknown(*var, [&](Value value) { side.t_and_vars.push_back(value); });
  moment.values[model.time] = unknown(*model.time, [&](Value t) { side.t = t; });
  side.t_and_vars.push_back(side.t);
  for (const dsl::State& state : model.states) {
    std::int64_t element = 0;
    moment.values[state.value] = unknown(*state.value, [&](Value value) {
      side.components.push_back({&state, element++});
      side.values.push_back(value);
    });
    slopes.push_back(evaluator.tensors.allocate(lowering.real, state.value->type.shape));
  }
  lower_equations(model, slopes, evaluator, moment);
  for (const Component& component : side.components) {
    const lower::Tensor slope = evaluator.tensors.contents(slopes[component.state - model.states.data()]);
    side.derivatives.push_back(evaluator.tensors.read(slope, build.integer(component.element)));
  }
  side.function = build.finish();
  return side;
}

void find_driven(RightHandSide& side, const ir::Dataflow& flow) {
  const std::size_t count = side.values.size();
  const auto rows_that_read = [&](Value source) {
    const ir::ValueMap<bool> feels_it = flow.dependents([&](Value value) { return value == source; });
    std::vector<bool> rows;
    for (const Value derivative : side.derivatives) rows.push_back(feels_it[derivative]);
    return rows;
  };
  std::vector<std::vector<bool>> reaches;
  for (const Value value : side.values) reaches.push_back(rows_that_read(value));
  const std::vector<std::vector<bool>> feeds = reaches;
  for (std::size_t via = 0; via < count; ++via) {
    for (std::vector<bool>& from : reaches) {
      for (std::size_t to = 0; from[via] && to < count; ++to) from[to] = from[to] || reaches[via][to];
    }
  }
  const std::vector<bool> is_forced = rows_that_read(side.t);
  for (std::size_t i = 0; i < count; ++i) {
    side.components[i].is_driven = is_forced[i];
    for (std::size_t j = 0; j < count; ++j) side.components[i].is_driven |= feeds[j][i] && !reaches[i][j];
  }
}

void find_velocities(RightHandSide& side, const ir::Dataflow& flow) {
  for (std::size_t i = 0; i < side.values.size(); ++i) {
    const auto velocity = std::ranges::find(side.values, side.derivatives[i]);
    if (velocity == side.values.end() || *velocity == side.values[i]) continue;
    const ir::ValueMap<bool> feels_it = flow.dependents([&](Value value) { return value == *velocity; });
    if (std::ranges::none_of(side.derivatives,
                             [&](Value other) { return other != *velocity && feels_it[other]; })) {
      side.components[i].velocity = velocity - side.values.begin();
    }
  }
}

std::vector<bool> regrowth_by_element(const dsl::Model& model, std::int64_t most_listed) {
  const RightHandSide side = lower_alone(model, most_listed);
  const std::vector<bool> components = find_regrowth(side.function, ir::Dataflow(side.function), side.values,
                                                     side.derivatives, side.t_and_vars);
  std::vector<bool> elements;
  for (std::size_t i = 0; i < components.size(); ++i) {
    const std::int64_t size = side.components[i].state->value->type.size();
    elements.insert(elements.end(), size > most_listed ? size : 1, components[i]);
  }
  return elements;
}

}  // namespace

std::vector<Component> analyse_structure(const dsl::Model& model) {
  // In a loop over a large state, one formula serves every element.
  if (model.state_size() > lower::Spills().largest_in_registers || !is_plain(model)) return {};
  RightHandSide side = lower_alone(model, lower::Spills().largest_in_registers);
  const ir::Dataflow flow(side.function);
  find_driven(side, flow);
  find_velocities(side, flow);
  return std::move(side.components);
}

std::vector<bool> elements_that_regrow(const dsl::Model& model) {
  // The product of a dense matrix and such a state still takes only milliseconds.
  constexpr std::int64_t most_listed = 128;
  if (!is_plain(model)) return std::vector(model.state_size(), true);
  try {
    return regrowth_by_element(model, most_listed);
  } catch (const ir::TooLarge&) {
    // The program itself unrolls less, and may fit.
    return regrowth_by_element(model, lower::Spills().largest_in_registers);
  }
}

}  // namespace kernelc::solve
