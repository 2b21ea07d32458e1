#pragma once

#include "tests/support/default_cases.hpp"

/// Models that are not plain ODEs, with only the keys that they state. Each answer is a closed form, unless
/// it names its source.
namespace kernelc::testing {

/// x(t) for x' = -x(t - tau), with x = 1 up to t = 0, by the method of steps.
[[nodiscard]] double delayed_decay(double t, double tau);
[[nodiscard]] double delayed_decay_by_tau(double t, double tau);

[[nodiscard]] std::vector<DefaultCase> delay_cases();
[[nodiscard]] std::vector<DefaultCase> constraint_cases();
[[nodiscard]] std::vector<DefaultCase> steady_state_cases();

/// Holds a model with noise, events, saved values, a peak and a derivative to its exact path, and to the
/// same bits in every mode and for a sample alone.
void check_eventful_noise(Device device, const CompileOptions& options = {});

}  // namespace kernelc::testing
