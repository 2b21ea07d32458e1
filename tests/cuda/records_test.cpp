#include "tests/cuda/stand_in.hpp"
#include "tests/support/array_updates.hpp"
#include "tests/support/record_cases.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(AnyGpu, "records, guards and slopes come out right in every mode") {
  check_both_ways(recorded_oscillator(), Device::cuda);
  check_recording_neuron(Device::cuda);
}

TEST_CASE_FIXTURE(AnyGpu, "large vars are updated in place, in every mode") {
  check_array_updates(Device::cuda);
}

}  // namespace kernelc::testing
