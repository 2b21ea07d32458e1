#pragma once

#include <map>
#include <set>

#include "compiler/sample_program.hpp"
#include "module/gradient.hpp"

namespace kernelc::gradient {

/// What a gradient is by and of, by positions in the model's description.
struct Targets {
  /// Throws `Error`, naming what has no gradient.
  Targets(const SampleProgram& model, const GradientPlan& plan);

  std::set<std::int64_t> inputs;  ///< those of the plan, and the tables and splines that follow from them
  std::set<std::int64_t> results;
  bool gives_results;
};

}  // namespace kernelc::gradient
