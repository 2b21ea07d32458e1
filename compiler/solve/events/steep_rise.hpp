#pragma once

#include "compiler/solve/control/step_control.hpp"

namespace kernelc::solve {

/// Follows a solution that needs steps too short for the clock, as a neuron's spike does, with a clock of its
/// own that starts at 0. If a root or `tstop` comes within a moment, this moves the sample there, and calls
/// `on_arrival`. Otherwise, as at a true blow-up, it changes nothing.
void follow_steep_rise(Workspace& work, StepControl& control, const Place& state, Term tstop,
                       const std::function<void(const Point&)>& on_arrival);

}  // namespace kernelc::solve
