#pragma once

#include "study/running/job.hpp"

namespace kernelc::study {

/// Whether that is the study's own plot.
[[nodiscard]] inline bool plots_fits(const Study& study) {
  return !study.fit.fitted.empty() && study.graphs.empty();
}

/// An SVG picture of a few fits from all along the job, each against its data. It runs those samples again.
[[nodiscard]] std::string plot_fits(const Job& job, RunRequest request);

}  // namespace kernelc::study
