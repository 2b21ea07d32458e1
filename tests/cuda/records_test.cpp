#include "tests/cuda/stand_in.hpp"
#include "tests/support/record_cases.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(StandIn, "records, guards and slopes come out right in every mode") {
  check_both_ways(recorded_oscillator(), Device::cuda);
  check_recording_neuron(Device::cuda);
}

}  // namespace kernelc::testing
