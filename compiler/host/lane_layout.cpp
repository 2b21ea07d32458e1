#include "compiler/host/lane_layout.hpp"

#include "compiler/ir/phases.hpp"
#include "compiler/ir/timing.hpp"
#include "compiler/print/chapters.hpp"

namespace kernelc::host {

LaneLayout choose_lane_layout(const ir::Function& function, Isa isa) {
  // Loops over large arrays have work enough of their own, and would only need more cache.
  constexpr std::int64_t large = 1000;
  std::int64_t elements = 0;
  for (const ir::Buffer& buffer : function.buffers) elements += buffer.contents.empty() ? buffer.size : 0;
  if (elements > large || print::Chapters::are_needed(function)) return {};

  const ir::Timing step = ir::timing_of(function, function.control(ir::Phases(function).steps).body);
  constexpr double fits_in_registers = 20;
  if (elements > 0 || step.to_issue < fits_in_registers) return {.registers = 2};
  const bool fills_its_own_waits = step.to_issue > 2.5 * step.latency;
  if (fills_its_own_waits) return {};
  // AVX-512 has registers enough for two of each value, and its stores make strips dear.
  if (isa == Isa::avx512) return {.registers = 2, .step_form = print::StepForm::apart};
  return {.vectors = 4, .step_form = print::StepForm::in_strips};
}

}  // namespace kernelc::host
