#pragma once

#include <map>

#include "study/plot/graph.hpp"
#include "study/plot/groups.hpp"
#include "study/plot/planned_panel.hpp"

namespace kernelc::study {

/// What a run is, as far as it decides the graphs.
struct PlottedRun {
  const Description& model;
  const Ensemble& ensemble;
  std::span<const Column> columns;
  const std::map<std::string, Times>& times;
  std::span<const SweepAxis> sweeps;  ///< those of several points
  const Groups& groups;
};

struct PanelPlan {
  /// Those beyond the `room` stand by, in case some before them turn out blank.
  std::vector<PlannedPanel> panels;
  std::int64_t room = 0;
  std::int64_t graphs = 0;  ///< with those that got no panel
  std::vector<std::string> empty_results;
};

/// The input that numbers are drawn against where there is no sweep: a real scalar, and all that varies. Else
/// null.
[[nodiscard]] const VaryingInput* sole_input(const Ensemble& ensemble);

/// The panels refer to the run's sweeps and groups. Throws `Error` for a choice that cannot be drawn.
[[nodiscard]] PanelPlan plan_panels(const PlottedRun& run, const PlotChoice& choice);

}  // namespace kernelc::study
