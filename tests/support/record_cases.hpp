#pragma once

#include "tests/support/two_way_case.hpp"

namespace kernelc::testing {

/// Records, guards and `x'` in every place where it may stand, with closed forms.
[[nodiscard]] TwoWayCase recorded_oscillator();

/// Its samples fire at different times, and some of them more often than their records have room for.
inline constexpr const char* recording_neuron = R"(
  model neuron {
    param current = uniform(1.1, 4)
    state v
    v' = current - v
    when v > 1 { v = 0 }
    output spikes[6] = t when v > 1
    output late[40] = [t, v'] when v > 1 if t > 2
    output first_late = late[0, 0]
    solve { t1 = 5; rtol = 1e-8; atol = 1e-10 }
  })";

/// Holds a run of that to its closed form, and to the same bits in every mode and for a sample alone.
void check_recording_neuron(Device device);

}  // namespace kernelc::testing
