// How a model gives gradients.

#include <fmt/format.h>

#include <algorithm>

#include "runtime/cpu/run_history.hpp"
#include "runtime/gradient/gradient_run.hpp"

namespace kernelc {
namespace {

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

Model Model::for_gradient(const RunRequest& request, std::vector<std::string> results) const {
  if (variant().fit || variant().is_for_sensitivity)
    throw Error("a fit has no gradient, nor have Sobol's indices");
  std::vector<std::string> wrt = request.keep.value_or(std::vector<std::string>());
  std::erase(wrt, "status");
  for (const Output& room : request.outputs) wrt.push_back(room.name);
  const auto is_result = [&](const std::string& name) {
    if (!name.starts_with(gradient_names::result_prefix)) return false;
    if (std::ranges::count(results, name, gradient_names::result) > 0) return true;
    throw Error(fmt::format("a gradient gives only results that have a cotangent, and `{}` has none",
                            name.substr(gradient_names::result_prefix.size())));
  };
  const bool gives_results = std::erase_if(wrt, is_result) > 0;
  if (wrt.empty()) throw Error("a gradient needs the inputs that it is by");
  if (results.empty()) throw Error("a gradient needs a cotangent for at least one result");
  std::ranges::sort(results);
  if (const auto twice = std::ranges::adjacent_find(results); twice != results.end())
    throw Error(fmt::format("the cotangent for `{}` is given twice", *twice));

  Variant varied = variant();
  varied.gradient = {std::move(wrt), std::move(results), gives_results};
  use_full_names(*varied.gradient, description());
  return with(varied, request.progress ? [&] { request.progress(0, 0); } : Interruption());
}

RunResult Model::vjp(const RunRequest& request, std::span<const Input> cotangents) const {
  require_apart(request, cotangents);
  std::vector<std::string> results;
  for (const Input& cotangent : cotangents) results.push_back(cotangent.name);
  const Model program = for_gradient(request, std::move(results));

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
