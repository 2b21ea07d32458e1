#pragma once

#include <map>

#include "compiler/gradient/adjoint_flow.hpp"

namespace kernelc::gradient {

/// For each loop, the most iterations that it takes each time that it may be reached, in order.
using Trips = std::map<ir::Value, std::vector<std::int64_t>>;

/// Those of a loop, and of the loops inside it that have work for the reverse sweep, as far as constants and
/// tables settle them. Empty if they do not settle its own, or if there are over `most` iterations in all.
[[nodiscard]] Trips count_trips(const AdjointFlow& adjoints, ir::Value loop, std::int64_t most);

}  // namespace kernelc::gradient
