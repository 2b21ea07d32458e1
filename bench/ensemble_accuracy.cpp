#include "bench/ensemble_accuracy.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/kepler_orbit.hpp"
#include "support/error.hpp"

namespace kernelc::kepler {
namespace {

Vector3 row(std::span<const double> column, std::size_t i) {
  return {column[3 * i], column[3 * i + 1], column[3 * i + 2]};
}

}  // namespace

Accuracy check_accuracy(const Ensemble& ensemble) {
  const std::size_t orbits = ensemble.e.size();
  if (ensemble.angle.size() != 3 * orbits || ensemble.r.size() != 3 * orbits ||
      ensemble.accepted.size() != orbits) {
    throw Error("`e`, `angle`, `r` and `accepted` do not have one row for each orbit");
  }
  Accuracy accuracy;
  for (std::size_t i = 0; i < orbits; ++i) {
    const Orbit orbit = {ensemble.e[i], row(ensemble.angle, i)};
    const double error = position_error(orbit, end_time, row(ensemble.r, i));
    const double bound = error_bound(orbit, ensemble.accepted[i]);
    if (!(error <= bound)) {
      throw Error(fmt::format("orbit {} ends {:.3g} from the analytic one, and its bound is {:.3g}", i, error,
                              bound));
    }
    accuracy.largest_error = std::max(accuracy.largest_error, error);
    accuracy.largest_share_of_bound = std::max(accuracy.largest_share_of_bound, error / bound);
  }
  return accuracy;
}

}  // namespace kernelc::kepler
