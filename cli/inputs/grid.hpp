#pragma once

#include <span>

#include "cli/inputs/batch.hpp"

namespace kernelc::cli {

/// Repeats the batch's samples at every point of the grid that the sweeps span. The samples vary
/// fastest, then the last sweep. Needs: every sweep names an input that the batch does not give.
void spread_over_grid(Batch& batch, std::span<const Sweep> sweeps, const Description& model);

}  // namespace kernelc::cli
