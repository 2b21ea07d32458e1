#include "tests/cuda/stand_in.hpp"
#include "tests/support/equation_cases.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/network_case.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(AnyGpu, "noise with events is right in every mode") { check_eventful_noise(Device::cuda); }

TEST_CASE_FIXTURE(AnyGpu, "reactions with queued actions are right in every mode") {
  check_both_ways(network_with_queue(), Device::cuda);
}

TEST_CASE_FIXTURE(AnyGpu, "delays, constraints and steady states are right in every mode") {
  for (const auto& cases : {delay_cases(), constraint_cases(), steady_state_cases()}) {
    for (const DefaultCase& subject : some_of(cases)) check_default(subject, Device::cuda);
  }
}

}  // namespace kernelc::testing
