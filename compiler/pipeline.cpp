#include "compiler/pipeline.hpp"

#include "compiler/passes/passes.hpp"

namespace kernelc {
namespace {

auto pass_runner(ir::Function& function, const PassObserver& observe) {
  return [&function, &observe](std::string_view name, auto pass, auto... arguments) {
    function = pass(function, arguments...);
    if (observe) observe(name, function);
  };
}

}  // namespace

ir::Function optimise_for_cpu(ir::Function function, Isa isa, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  const bool has_fma = info(isa).has_fma;
  // Pruning first lets `simplify` judge a branch by the nodes that matter.
  run("prune", passes::prune);
  run("simplify", passes::simplify);
  run("invert_roots", passes::invert_roots,
      isa == Isa::avx512 ? std::optional(ir::avx512_guess_bits) : std::nullopt);
  run("relax_rounding", passes::relax_rounding, has_fma);
  run("expand_extremes", passes::expand_extremes, isa == Isa::avx512);
  run("expand_for_cpu", passes::expand_for_cpu, isa);
  run("share_work", passes::share_work, Device::cpu);
  run("mask_lanes", passes::mask_lanes);
  run("prune", passes::prune);
  return function;
}

ir::Function optimise_for_gpu(ir::Function function, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  constexpr bool has_fma = true;
  run("prune", passes::prune);
  run("simplify", passes::simplify);
  // Its products can be fused too.
  run("invert_roots", passes::invert_roots, ir::gpu_guess_bits);
  run("relax_rounding", passes::relax_rounding, has_fma);
  run("divide_once", passes::divide_once);
  run("expand_extremes", passes::expand_extremes, true);
  run("probe_by_bits", passes::probe_by_bits);
  run("share_work", passes::share_work, Device::cuda);
  run("prune", passes::prune);
  return function;
}

}  // namespace kernelc
