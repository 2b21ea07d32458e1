#include "compiler/solve/blind_estimate.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/ir/dataflow.hpp"
#include "compiler/lower/evaluator.hpp"

namespace kernelc::solve {
namespace {

using ir::Op;
using ir::Value;
using ir::Values;

/// An element of a state; or all of a state that is too large for its elements to be told apart.
struct Component {
  const dsl::State* state;
  std::int64_t element;
  Value value;
  Value derivative = Value::none;
};

struct RightHandSide {
  ir::Function function;
  Value t;
  std::vector<Component> components;
};

RightHandSide lower_alone(const dsl::Model& model) {
  lower::Lowering lowering(ir::Type::f64);
  ir::Builder& build = lowering.build;
  lower::Environment params;
  lower::Environment moment{.outer = &params};
  lower::Evaluator evaluator(lowering, moment);
  const auto unknown = [&](const dsl::Variable& variable, const std::function<void(Value)>& each) {
    const ir::Type type = lowering.type_of(variable.type.kind);
    return evaluator.tensors.generate(type, variable.type.shape, [&](Value position) {
      const Value value = build.access(Op::input, type, 0, position);
      each(value);
      return value;
    });
  };

  RightHandSide result;
  std::vector<lower::Place> slopes;
  for (const dsl::Variable* param : model.params) params.values[param] = unknown(*param, [](Value) {});
  moment.values[model.time] = unknown(*model.time, [&](Value t) { result.t = t; });
  for (const dsl::State& state : model.states) {
    std::int64_t element = 0;
    moment.values[state.value] =
        unknown(*state.value, [&](Value value) { result.components.push_back({&state, element++, value}); });
    slopes.push_back(evaluator.tensors.allocate(lowering.real, state.value->type.shape));
    evaluator.bind(*state.derivative, slopes.back());
  }
  evaluator.execute(model.equations);
  for (Component& component : result.components) {
    const lower::Tensor slope = evaluator.tensors.view(slopes[component.state - model.states.data()]);
    component.derivative = evaluator.tensors.read(slope, build.integer(component.element));
  }
  result.function = build.finish();
  return result;
}

}  // namespace

void warn_of_blind_estimate(const dsl::Model& model, dsl::Diagnostics& diagnostics) {
  if (model.solve.norm == nullptr || !model.solve.method->blind_to_quadrature) return;
  const RightHandSide side = lower_alone(model);
  const ir::Dataflow flow(side.function);
  const auto dependents = [&](bool of_time, const auto& counts) {
    ir::ValueMap<bool> is_source = side.function.map(false);
    is_source[side.t] = of_time;
    for (const Component& component : side.components) is_source[component.value] = counts(component);
    return flow.dependents([&](Value value) -> bool { return is_source[value]; });
  };
  const ir::ValueMap<bool> changes = dependents(true, [](const Component&) { return true; });
  const ir::ValueMap<bool> follows_solution =
      dependents(false, [&](const Component& c) -> bool { return changes[c.derivative]; });

  for (const Component& component : side.components) {
    if (!changes[component.derivative] || follows_solution[component.derivative]) continue;
    diagnostics.report(
        {component.state->equations[component.element], "blind-estimate",
         fmt::format("the derivative of `{}` depends on time alone, and `{}` estimates the error of such a "
                     "state as 0",
                     element_name(*component.state->value, component.element), model.solve.method->name),
         "its result can be wrong at any tolerance; use `method = dop853` or `dopri5`", std::nullopt,
         dsl::Severity::warning});
  }
}

}  // namespace kernelc::solve
