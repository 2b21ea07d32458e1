#pragma once

#include <functional>
#include <span>
#include <vector>

#include "module/description.hpp"
#include "module/fit.hpp"

namespace kernelc::fit {

/// The search that a sample makes, for unknowns whose residuals no one sample has.
struct HostSearch {
  struct End {
    std::vector<double> point;
    bool has_converged = false;
    std::int64_t iterations = 0;
  };
  /// Gives the digest at a point.
  using Trial = std::function<std::vector<double>(const std::vector<double>& point)>;

  [[nodiscard]] End run(const Description& model, const Trial& trial) const;

  std::vector<std::vector<double>> starts;  ///< the best end stands
  std::vector<double> lower;
  std::vector<double> upper;
  double tolerance = default_fit_tolerance;
  std::int64_t max_iterations = default_fit_iterations;
};

}  // namespace kernelc::fit
