#pragma once

#include <map>

#include "study/plot/graph.hpp"
#include "study/plot/groups.hpp"
#include "study/plot/panel.hpp"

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
  std::vector<std::unique_ptr<Panel>> panels;
  std::int64_t left_out = 0;  ///< for lack of room
  std::vector<std::string> empty_results;
};

/// The panels refer to the run's sweeps and groups. Throws `Error` for a choice that cannot be drawn.
[[nodiscard]] PanelPlan plan_panels(const PlottedRun& run, const PlotChoice& choice);

}  // namespace kernelc::study
