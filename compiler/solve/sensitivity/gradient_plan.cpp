#include "compiler/solve/sensitivity/gradient_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/gradient/probes.hpp"
#include "dsl/check/units/placement.hpp"
#include "dsl/words.hpp"
#include "support/error.hpp"

namespace kernelc::solve {
namespace {

std::vector<const dsl::Variable*> params_and_arrays(const dsl::Model& model) {
  std::vector<const dsl::Variable*> inputs = model.params;
  for (const dsl::ArrayInput& array : model.arrays) inputs.push_back(array.variable);
  return inputs;
}

bool is_by_weights(const dsl::Model& model, const GradientPlan& plan) {
  constexpr std::int64_t fewest = 64;
  return std::ranges::any_of(params_and_arrays(model), [&](const dsl::Variable* input) {
    return input->type.is_sized() && input->type.size() >= fewest &&
           std::ranges::binary_search(plan.wrt, input->name);
  });
}

/// How many reals the gradient is by, if those are few, and each is read once and in one piece. Otherwise 0.
std::int64_t few_tangents(const dsl::Model& model, const GradientPlan& plan) {
  // The probes and the reverse sweep cost about as much as so many.
  constexpr std::int64_t most = 4;
  std::map<std::string, std::int64_t, std::less<>> reals = {{"solve.t0", 1}, {"solve.t1", 1}};
  for (const auto& variables : {model.params, model.states_and_vars}) {
    for (const dsl::Variable* variable : variables) {
      if (!variable->type.is_sized() || variable->type.kind < dsl::Kind::real) continue;
      reals.emplace(dsl::input_name(variable->name),
                    variable->type.size() * (variable->type.kind == dsl::Kind::complex ? 2 : 1));
    }
  }
  std::int64_t count = 0;
  for (const std::string& name : plan.wrt) {
    if (!reals.contains(name)) return 0;
    count += reals.at(name);
  }
  return count <= most ? count : 0;
}

void refuse_rough_ends(const dsl::Model& model, const GradientPlan& plan) {
  std::vector<std::string> names = {"solve.t0", "solve.t1"};
  for (const char* end : {"t0", "t1"}) {
    if (std::ranges::count(model.declared_names, end) == 0) names.emplace_back(end);
  }
  for (const dsl::Variable* input : params_and_arrays(model)) {
    if (dsl::moves_end_alone(model, *input)) names.push_back(input->name);
  }
  const auto found = std::ranges::find_first_of(plan.wrt, names);
  if (found != plan.wrt.end())
    throw Error(fmt::format(
        "`{}` moves an end of the span along a path with noise, which has no derivative by it", *found));
}

}  // namespace

void plan_gradient(lower::Lowering& lowering, const dsl::Model& model, const GradientPlan& plan) {
  if (!model.noises.empty()) refuse_rough_ends(model, plan);
  lowering.gradient = plan;
  lowering.gradient_tangents = few_tangents(model, plan);
  lowering.directions_used = lowering.gradient_directions =
      lowering.gradient_tangents > 0 ? lowering.gradient_tangents : std::ssize(gradient::all_probes);
  if (lowering.gradient_tangents > 0) {
    lowering.varied.resize(lowering.gradient_tangents, lowering.build.real(lowering.real, 1));
    return;
  }
  // Unrolled, a network's stages, their tangents and their adjoints would outgrow a core's cache for code.
  constexpr std::int64_t largest_beside_weights = 8;
  if (!model.solve.method->rosenbrock && is_by_weights(model, plan))
    lowering.spills.largest_in_registers = largest_beside_weights;
  // The relative probe has the states' own units. Those of the absolute one are left for it to show.
  for (const gradient::Probe probe : gradient::all_probes) {
    constexpr double unknown = 1e-30;
    const ir::Value size =
        lowering.build.real(lowering.real, probe == gradient::Probe::relative ? 1 : unknown);
    lowering.varied.push_back(
        lowering.build.access(ir::Op::vary, lowering.real, gradient::direction_of(probe), size, size));
  }
}

}  // namespace kernelc::solve
