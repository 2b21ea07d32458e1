#pragma once

#include "study/plot/plot.hpp"
#include "study/running/job.hpp"
#include "study/statistics/row_statistics.hpp"

namespace kernelc::study {

/// Which report the statistics must serve. Each serves those before it.
enum class Detail {
  counts,
  text,
  statistics,  ///< of every element, but not of every repeated row
  json,
};

/// The statistics and the plot, which see every batch of a run in order.
struct Analysis {
  /// With no `choice` there is no plot. The job must outlive this.
  Analysis(const Job& job, std::span<const Column> columns, Detail wanted,
           const std::optional<PlotChoice>& choice);

  void take(const Batch& batch);

  Detail detail;
  /// Inputs that are drawn, and that are no results. The plot sees them as further columns.
  std::vector<const VaryingInput*> drawn_inputs;
  std::optional<Plot> plot;
  Summary summary;
  std::optional<RowStatistics> rows;
};

}  // namespace kernelc::study
