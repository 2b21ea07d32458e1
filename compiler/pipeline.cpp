#include "compiler/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "compiler/ir/phases.hpp"
#include "compiler/ir/verifier.hpp"
#include "compiler/passes/passes.hpp"

namespace kernelc {
namespace {

// With fewer, sharing rare work gains less than it costs to gather the lanes that need it.
constexpr int least_lanes_to_wait = 8;

/// A pass with nothing to do would still take its time.
bool steps_hold(const ir::Function& function, ir::Op op) {
  return std::ranges::any_of(function.control(ir::Phases(function).steps).body.nodes,
                             [&](ir::Value value) { return function[value].op == op; });
}

int lanes_in_register(const ir::Function& function, Isa isa) {
  const bool is_single =
      std::ranges::any_of(function.control(ir::Phases(function).steps).parameters,
                          [&](ir::Value value) { return function[value].type == ir::Type::f32; });
  return info(isa).register_bytes / (is_single ? 4 : 8);
}

auto pass_runner(ir::Function& function, const PassObserver& observe) {
  return [&function, &observe](std::string_view name, auto pass, auto... arguments) {
    function = pass(std::move(function), arguments...);
    finish_pass(name, function, observe);
  };
}

}  // namespace

void finish_pass(std::string_view name, const ir::Function& result, const PassObserver& observe) {
  if (observe) observe(name, result);
  if (std::getenv("KERNELC_VERIFY_IR") == nullptr) return;
  if (const std::optional<std::string> violation = ir::find_violation(result))
    throw std::logic_error(fmt::format("the IR is malformed after `{}`: {}", name, *violation));
}

ir::Function resolve_derivatives(ir::Function function, const PassObserver& observe) {
  finish_pass("lower", function, observe);
  bool has_marks = false;
  function.walk(function.body, [&](ir::Value value) {
    const ir::Op op = function[value].op;
    has_marks |= op == ir::Op::vary || op == ir::Op::derivative || op == ir::Op::hold;
  });
  if (has_marks) function = passes::differentiate(function);
  finish_pass("differentiate", function, observe);
  return function;
}

ir::Function settle_rounding_for_cpu(ir::Function function, Isa isa, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  const bool has_fma = info(isa).has_fma;
  // Pruning first lets `simplify` judge a branch by the nodes that matter.
  run("prune", passes::prune);
  if (steps_hold(function, ir::Op::waits) && lanes_in_register(function, isa) < least_lanes_to_wait)
    run("drop_waits", passes::drop_waits);
  run("simplify", passes::simplify);
  run("invert_roots", passes::invert_roots,
      isa == Isa::avx512 ? std::optional(ir::avx512_guess_bits) : std::nullopt);
  run("relax_rounding", passes::relax_rounding, has_fma);
  run("expand_extremes", passes::expand_extremes, isa == Isa::avx512);
  if (steps_hold(function, ir::Op::rarely)) run("sink", passes::sink);
  run("expand_for_cpu", passes::expand_for_cpu, isa);
  return function;
}

ir::Function drop_copies(ir::Function function, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  run("coalesce_buffers", passes::coalesce_buffers);
  run("edit_slices", passes::edit_slices);
  run("inline_elements", passes::inline_elements);
  return function;
}

ir::Function spread_over_lanes(ir::Function function, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  run("share_work", passes::share_work, Device::cpu);
  run("hoist_loops", passes::hoist_loops);
  run("memoise_loops", passes::memoise_loops);
  run("mask_lanes", passes::mask_lanes, Vectorisation::across_samples);
  run("prune", passes::prune);
  return function;
}

ir::Function spread_over_iterations(ir::Function function, int lanes, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  if (steps_hold(function, ir::Op::waits)) run("drop_waits", passes::drop_waits);
  run("share_work", passes::share_work, Device::cpu);
  run("hoist_loops", passes::hoist_loops);
  run("memoise_loops", passes::memoise_loops);
  run("hoist_loads", passes::hoist_loads);
  run("vectorise_loops", passes::vectorise_loops, lanes);
  run("find_strides", passes::find_strides);
  run("mask_lanes", passes::mask_lanes, Vectorisation::within_sample);
  run("prune", passes::prune);
  return function;
}

ir::Function optimise_for_cpu(ir::Function function, Isa isa, const PassObserver& observe) {
  function = settle_rounding_for_cpu(std::move(function), isa, observe);
  return spread_over_lanes(drop_copies(std::move(function), observe), observe);
}

ir::Function optimise_for_gpu(ir::Function function, const PassObserver& observe) {
  const auto run = pass_runner(function, observe);
  constexpr bool has_fma = true;
  run("prune", passes::prune);
  if (steps_hold(function, ir::Op::waits)) run("drop_waits", passes::drop_waits);
  run("simplify", passes::simplify);
  // Its products can be fused too.
  run("invert_roots", passes::invert_roots, ir::gpu_guess_bits);
  run("relax_rounding", passes::relax_rounding, has_fma);
  run("divide_once", passes::divide_once);
  run("expand_extremes", passes::expand_extremes, true);
  run("probe_by_bits", passes::probe_by_bits);
  function = drop_copies(std::move(function), observe);
  run("share_work", passes::share_work, Device::cuda);
  run("hoist_loops", passes::hoist_loops);
  run("memoise_loops", passes::memoise_loops);
  run("prune", passes::prune);
  return function;
}

}  // namespace kernelc
