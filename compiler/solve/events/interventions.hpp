#pragma once

#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

/// For each `when`, whether it also fires on arrival at a sliding surface, if its condition holds just
/// beyond. Those do that may keep the sample from sliding, and the records that share a condition with one.
[[nodiscard]] std::vector<bool> find_interventions(const Ode& ode);

}  // namespace kernelc::solve
