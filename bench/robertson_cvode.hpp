#pragma once

#include <span>
#include <string>
#include <vector>

namespace kernelc::bench::robertson {

struct Tolerances {
  double rtol = 0;
  double atol = 0;
};

/// The choices that matter to CVODE's speed on a small system, where a new matrix costs next to nothing.
struct CvodeOptions {
  bool refreshes_matrix = false;  ///< a new Jacobian and LU in every step
  bool resizes_freely = false;    ///< the step grows by factors below 1.5 too
};

struct Solutions {
  std::vector<double> y;  ///< three for each sample, and NaN if it failed
  double steps = 0;       ///< attempts, summed
};

/// Solves bench/robertson.dsl for each three `rates`, by BDF with a dense solver and the analytic Jacobian.
/// Each thread keeps one solver for all its samples.
[[nodiscard]] Solutions solve_by_cvode(std::span<const double> rates, Tolerances tolerances,
                                       CvodeOptions options, int threads);

[[nodiscard]] std::string cvode_version();

}  // namespace kernelc::bench::robertson
