// Reverse mode as device code.

#include "tests/cuda/stand_in.hpp"
#include "tests/gradient/vjp_cases.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(AnyGpu, "a long loop is reversed on the GPU, whole and in chunks") {
  check_long_recurrence({.device = Device::cuda});
  check_long_recurrence({.device = Device::cuda, .device_memory = 6 << 20});
}

TEST_CASE_FIXTURE(AnyGpu, "a model's adjoint runs on the GPU, in every mode") {
  for (const Mode mode : all_modes) check_dosed_decay({.device = Device::cuda, .mode = mode});
}

}  // namespace kernelc::testing
