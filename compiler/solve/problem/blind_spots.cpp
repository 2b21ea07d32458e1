#include "compiler/solve/problem/blind_spots.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernelc::solve {
namespace {

void warn_of_blind_estimate(const Ode& ode, dsl::Diagnostics& diagnostics) {
  if (!ode.can_adapt() || !ode.method().blind_to_quadrature) return;
  for (const Component& component : ode.structure()) {
    if (!component.is_quadrature) continue;
    diagnostics.report(
        {component.state->equations[component.element], "blind-estimate",
         fmt::format("the derivative of `{}` depends on time alone, and `{}` estimates the error of such a "
                     "state as 0",
                     element_name(*component.state->value, component.element), ode.method().name),
         "its result can be wrong at any tolerance; use `method = dop853` or `dopri5`", std::nullopt,
         dsl::Severity::warning});
  }
}

void warn_of_unlocated_changes(const Ode& ode, dsl::Diagnostics& diagnostics) {
  for (const dsl::Span span : ode.switches().in_loops()) {
    diagnostics.report(
        {span, "switch-in-loop",
         "this switch is in a loop that is not unrolled, so the solver cannot land on it",
         "`diff` misses its jump, and a step can pass over a brief change; `dt_max` limits the latter",
         std::nullopt, dsl::Severity::warning});
  }
}

std::vector<dsl::Span> jumps_in_peaks(const Ode& ode, lower::Lowering& lowering, const Tensor& y0) {
  lower::Discontinuities& marks = lowering.discontinuities;
  marks.event_functions.clear();
  const auto heights = [&](const std::vector<Tensor>& arguments) {
    lower::Environment moment = ode.at(arguments[0].elements[0], arguments[1]);
    lower::Evaluator evaluator(lowering, moment);
    marks.equations = lowering.build.position();
    std::vector<Tensor> results;
    for (const dsl::Peak& peak : ode.model().peaks)
      results.push_back(evaluator.tensors.worked_out(evaluator.evaluate(*peak.height->definition)));
    marks.equations.reset();
    return results;
  };
  const Tensor t{lowering.real, {}, {lowering.build.real(lowering.real, 0)}};
  const lower::Routine routine(lowering, {t, y0}, heights);
  return Switches(routine, marks).jumps();
}

// A peak must not change the steps, so the solver lands only on those of its switches that the equations
// share.
void warn_of_jumping_peaks(const Ode& ode, lower::Lowering& lowering, const Tensor& y0,
                           dsl::Diagnostics& diagnostics) {
  if (ode.model().peaks.empty()) return;
  for (const dsl::Span span : jumps_in_peaks(ode, lowering, y0)) {
    if (std::ranges::count(ode.switches().jumps(), span) > 0) continue;
    diagnostics.report({span, "switch-in-peak",
                        "only a peak has this switch, so the solver does not land on it",
                        "a peak at the switch can be missed; name it in a `let` that a `when` or an equation "
                        "uses, or set `dt_max`",
                        std::nullopt, dsl::Severity::warning});
  }
}

}  // namespace

void warn_of_blind_spots(const Ode& ode, lower::Lowering& lowering, const Tensor& y0,
                         dsl::Diagnostics& diagnostics) {
  warn_of_blind_estimate(ode, diagnostics);
  warn_of_unlocated_changes(ode, diagnostics);
  warn_of_jumping_peaks(ode, lowering, y0, diagnostics);
}

}  // namespace kernelc::solve
