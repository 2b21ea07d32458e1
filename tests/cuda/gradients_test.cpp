// Reverse mode as device code.

#include "tests/cuda/stand_in.hpp"
#include "tests/gradient/vjp_cases.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(AnyGpu, "a long loop is reversed on the GPU, whole and in chunks") {
  check_long_recurrence({.device = Device::cuda});
  check_long_recurrence({.device = Device::cuda, .device_memory = 6 << 20});
}

TEST_CASE_FIXTURE(AnyGpu, "a spline that is not fitted has its gradient on the GPU") {
  const Model model = compile("kernel k { array box[n]; param x; output y = x * spline(box, [x], 3) }");
  Request request;
  request.each("box", Reals(5, 1)).each("x", {1, 3, 3}).device = Device::cuda;
  check_close(gradient_of("y", model, request, {"box"}), "box", {0, 1, 0, 6, 0});
}

TEST_CASE_FIXTURE(AnyGpu, "a model's adjoint runs on the GPU, in every mode") {
  for (const Mode mode : all_modes) check_dosed_decay({.device = Device::cuda, .mode = mode});
}

}  // namespace kernelc::testing
