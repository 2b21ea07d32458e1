#include "compiler/solve/sensitivity/adjoint.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/gradient/probe.hpp"
#include "dsl/check/units/placement.hpp"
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

void refuse_rough_ends(const dsl::Model& model, const GradientPlan& plan) {
  std::vector<std::string> names = {"solve.t1"};
  if (std::ranges::count(model.declared_names, "t1") == 0) names.emplace_back("t1");
  for (const dsl::Variable* input : params_and_arrays(model)) {
    if (dsl::moves_end_alone(model, *input)) names.push_back(input->name);
  }
  const auto found = std::ranges::find_first_of(plan.wrt, names);
  if (found != plan.wrt.end())
    throw Error(
        fmt::format("`{}` moves `t1` along a path with noise, which has no derivative by it", *found));
}

}  // namespace

void plan_adjoint(lower::Lowering& lowering, const dsl::Model& model, const GradientPlan& plan) {
  if (!model.noises.empty()) refuse_rough_ends(model, plan);
  lowering.gradient = plan;
  // Unrolled, a network's stages, their tangents and their adjoints would outgrow a core's cache for code.
  constexpr std::int64_t largest_beside_weights = 8;
  if (!model.solve.method->rosenbrock && is_by_weights(model, plan))
    lowering.spills.largest_in_registers = largest_beside_weights;
  // The probe moves each input by about its own size, so its unit is 1.
  const ir::Value unit = lowering.build.real(lowering.real, 1);
  lowering.varied.push_back(
      lowering.build.access(ir::Op::vary, lowering.real, gradient::probe_direction, unit, unit));
  lowering.directions_used = gradient::probe_direction + 1;
}

}  // namespace kernelc::solve
