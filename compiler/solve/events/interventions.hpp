#pragma once

#include "compiler/solve/problem/ode.hpp"

namespace kernelc::solve {

/// Whether it may change a state, the equations or what a delay will read.
[[nodiscard]] bool may_steer(const Ode& ode, const dsl::Block& block);
/// Whether it may do that, or stop the sample.
[[nodiscard]] bool may_change_course(const Ode& ode, const dsl::Block& block);

/// For each `when`, whether it also fires on arrival at a sliding surface, if its condition holds just
/// beyond. Those do that may keep the sample from sliding, and the records that share a condition with one.
[[nodiscard]] std::vector<bool> find_interventions(const Ode& ode);

}  // namespace kernelc::solve
