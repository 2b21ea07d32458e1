#pragma once

#include <limits>
#include <string>
#include <vector>

#include "module/sampling.hpp"
#include "study/batch.hpp"

namespace kernelc::study {

inline constexpr double confidence_level = 0.95;

/// A share of an output's variance, with its confidence interval. NaN where there is none.
struct Estimate {
  double value = std::numeric_limits<double>::quiet_NaN();
  double low = value;
  double high = value;
};

/// Sobol's indices of one element of an output, by one input.
struct SobolIndices {
  Estimate first;
  Estimate total;
};

struct OutputIndices {
  Column column;
  std::vector<std::vector<SobolIndices>> by_input;  ///< and then by element
};

/// What `kernelc sensitivity` finds.
struct Sensitivity {
  std::string model;
  std::int64_t n = 0;
  std::int64_t samples = 0;
  std::uint64_t seed = 0;
  Sampling sampling = Sampling::sobol;
  std::vector<std::string> inputs;
  std::vector<OutputIndices> outputs;
};

[[nodiscard]] std::string render_sensitivity_text(const Sensitivity& found);
[[nodiscard]] std::string render_sensitivity_json(const Sensitivity& found);
[[nodiscard]] std::string render_sensitivity_svg(const Sensitivity& found);

}  // namespace kernelc::study
