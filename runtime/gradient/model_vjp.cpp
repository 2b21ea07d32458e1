// How a model gives gradients.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/cpu/run_history.hpp"
#include "runtime/gradient/gradient_run.hpp"

namespace kernelc {
namespace {

GradientPlan plan_for(const RunRequest& request, std::span<const Input> cotangents,
                      const Description& description) {
  GradientPlan plan{.wrt = request.keep.value_or(std::vector<std::string>()),
                    .of = std::vector<std::string>()};
  for (const Output& room : request.outputs) plan.wrt.push_back(room.name);
  for (const Input& cotangent : cotangents) {
    if (std::ranges::count(*plan.of, cotangent.name) > 0)
      throw Error(fmt::format("the cotangent for `{}` is given twice", cotangent.name));
    plan.of->push_back(cotangent.name);
  }
  if (plan.wrt.empty()) throw Error("a gradient needs the inputs that it is by");
  if (cotangents.empty()) throw Error("a gradient needs a cotangent for at least one result");
  require_possible(plan, description);
  for (std::string& name : plan.wrt) name = description.find_input(name)->name;
  return plan;
}

// A gradient is written while samples are yet to run.
void require_apart(const RunRequest& request, std::span<const Input> cotangents) {
  for (const Output& room : request.outputs) {
    for (const std::span others : {std::span(request.inputs), cotangents, std::span(request.outputs)}) {
      for (const NamedView& other : others) {
        if (&other != &room && other.values.may_overlap(room.values))
          throw Error(fmt::format("the array for the gradient by `{}` overlaps that for `{}`", room.name,
                                  other.name));
      }
    }
  }
}

}  // namespace

RunResult Model::vjp(const RunRequest& wanted, std::span<const Input> cotangents) const {
  if (variant().fit || variant().is_for_sensitivity)
    throw Error("a fit has no gradient, nor have Sobol's indices");
  RunRequest request = wanted;
  if (request.keep) std::erase(*request.keep, "status");
  Variant varied = variant();
  varied.gradient = plan_for(request, cotangents, description());
  require_apart(request, cotangents);
  const Model program = with(varied, request.progress ? [&] { request.progress(0, 0); } : Interruption());

  const Clock::time_point start = Clock::now();
  RunRequest all_arrays = request;
  all_arrays.inputs.insert(all_arrays.inputs.end(), cotangents.begin(), cotangents.end());
  std::optional<CallerDevice> device;
  if (has_arrays_on_device(all_arrays)) device.emplace(*program.device_, all_arrays);
  RunResult result = GradientRun(program, request, cotangents, device ? &*device : nullptr).run();
  result.seconds = Seconds(Clock::now() - start).count() - result.compile_seconds;
  result.add_compile(Seconds(program.compile_seconds()), program.cache_use());
  return result;
}

}  // namespace kernelc
