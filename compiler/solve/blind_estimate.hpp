#pragma once

#include "dsl/diagnostics.hpp"
#include "dsl/program.hpp"

namespace kernelc::solve {

/// Warns of each state whose derivative depends on time alone, where the method's error estimate is then 0
/// and any step would pass. A state that only counts time, as `s' = 1` does, is time too.
void warn_of_blind_estimate(const dsl::Model& model, dsl::Diagnostics& diagnostics);

}  // namespace kernelc::solve
