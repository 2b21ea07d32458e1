#include "compiler/pipeline.hpp"

#include "compiler/passes/passes.hpp"

namespace kernelc {

ir::Function optimise_for_cpu(ir::Function function, Isa isa, const PassObserver& observe) {
  const auto run = [&](std::string_view name, auto pass, auto... arguments) {
    function = pass(function, arguments...);
    if (observe) observe(name, function);
  };
  const bool has_fma = info(isa).has_fma;
  // Pruning first lets `simplify` judge a branch by the nodes that matter.
  run("prune", passes::prune);
  run("simplify", passes::simplify);
  run("relax_rounding", passes::relax_rounding, has_fma);
  run("expand_for_cpu", passes::expand_for_cpu, has_fma);
  run("mask_lanes", passes::mask_lanes);
  run("prune", passes::prune);
  return function;
}

}  // namespace kernelc
