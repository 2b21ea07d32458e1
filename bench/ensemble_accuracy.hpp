#pragma once

#include <cstdint>
#include <span>

namespace kernelc::kepler {

/// The columns of a run of examples/kepler.dsl, sample axis first.
struct Ensemble {
  std::span<const double> e;
  std::span<const double> angle;
  std::span<const double> r;
  std::span<const std::int64_t> accepted;
};

struct Accuracy {
  double largest_error = 0;
  double largest_share_of_bound = 0;
};

/// Holds every orbit against the analytic one. Throws `Error` at the first that is outside its bound.
Accuracy check_accuracy(const Ensemble& ensemble);

}  // namespace kernelc::kepler
