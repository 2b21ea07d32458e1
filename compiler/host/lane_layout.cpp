#include "compiler/host/lane_layout.hpp"

#include <algorithm>

#include "compiler/ir/loop_plan.hpp"
#include "compiler/ir/phases.hpp"
#include "compiler/ir/timing.hpp"
#include "compiler/passes/passes.hpp"
#include "compiler/print/detours.hpp"
#include "compiler/print/outlining.hpp"

namespace kernelc::host {
namespace {

/// Whether a step has rare branches, and needs arrays only there: times to save at, say.
bool has_arrays_only_aside(const ir::Function& function, const ir::Phases& phases) {
  bool has_rare = false;
  bool touches_arrays = false;
  for (const ir::Value node : function.control(phases.steps).body.nodes) {
    has_rare |= is_rare(function, node);
    if (is_rare(function, node)) continue;
    function.walk({{node}}, [&](ir::Value value) {
      const ir::Node& access = function[value];
      // At a fixed place, a buffer that a sample carries is as good as a field.
      const bool is_field = access.op == ir::Op::load && phases.buffer_is_carried[access.immediate] &&
                            function.constant(access[0]);
      touches_arrays |= (access.op == ir::Op::load || access.op == ir::Op::store) && !is_field;
    });
  }
  return has_rare && !touches_arrays;
}

}  // namespace

int rate_within_sample(const ir::Function& function, int lanes) {
  // Beside lanes of samples, those of iterations have unaligned loads, and ends of loops that they do twice.
  constexpr double efficiency = 0.6;
  // But with a copy of so many elements for each lane, samples wait for a cache that is not the core's own.
  constexpr std::int64_t crowds_the_cache = 1 << 18;
  const double relief = print::elements_in_buffers(function) * lanes > crowds_the_cache ? 2 : 1;
  const auto rate = [&](double speedup) { return std::max(1.0, efficiency * speedup) * relief; };
  constexpr double worth_a_program = 1.5;
  if (rate(ir::speedup_from_loops(function, lanes).best) < worth_a_program) return 0;
  // Loops that will be done only once count for little, but most models need not pay to find them.
  const ir::Speedup speedup = ir::speedup_from_loops(passes::hoist_loops(function), lanes);
  return rate(speedup.best) < worth_a_program ? 0 : static_cast<int>(100 * rate(speedup.expected));
}

LaneLayout choose_lane_layout(const ir::Function& function, Isa isa, Tuning tuning) {
  if (print::Outlining::is_needed(function, Device::cpu)) return {};
  // A gradient's step is a whole segment, so a call costs it nothing, and it is compiled only once.
  if (std::ranges::any_of(function.buffers, &ir::Buffer::is_tape))
    return {.step_form = print::StepForm::apart};
  if (print::has_large_arrays(function)) return {};

  const std::int64_t elements = print::elements_in_buffers(function);
  const ir::Phases phases(function);
  const ir::Region& body = function.control(phases.steps).body;
  const ir::Timing step = ir::timing_of(function, body);
  constexpr double fits_in_registers = 20;
  if ((elements > 0 && !has_arrays_only_aside(function, phases)) || step.to_issue < fits_in_registers) {
    constexpr std::int64_t bytes_of_first_cache = 32 << 10;
    return {.registers = 2 * elements * info(isa).register_bytes <= bytes_of_first_cache ? 2 : 1};
  }
  // Strips store more than a whole step does, and some cores are slow to store a register of AVX-512.
  const bool are_stores_dear = isa == Isa::avx512 && tuning != Tuning::amd;
  if (const bool fills_its_own_waits = step.to_issue > 2.5 * step.latency; fills_its_own_waits) {
    // Such a step waits for its own code to be fetched, which a strip needs only once for all its vectors.
    constexpr double outgrows_the_code_cache = 1500;
    if (are_stores_dear || step.to_issue < outgrows_the_code_cache) return {};
    return {.vectors = isa == Isa::avx512 ? 2 : 4, .step_form = print::StepForm::in_long_strips};
  }
  // AVX-512 has registers enough for two of each value. But a step may store its stages for detours in any
  // case, and only strips let lanes wait.
  const bool has_waits =
      std::ranges::any_of(body.nodes, [&](ir::Value node) { return function[node].op == ir::Op::waits; });
  if (are_stores_dear && !has_waits && !print::stores_for_detours(function, phases))
    return {.registers = 2, .step_form = print::StepForm::apart};
  // More vectors share the cost of starting each strip, while their values still fit in the core's caches.
  constexpr double crowds_the_cache = 1500;
  return {.vectors = step.to_issue < crowds_the_cache ? 6 : 4, .step_form = print::StepForm::in_strips};
}

}  // namespace kernelc::host
