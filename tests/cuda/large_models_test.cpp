#include "tests/cuda/stand_in.hpp"
#include "tests/solver/solving.hpp"
#include "tests/support/long_model.hpp"
#include "tests/support/stiff_models.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(StandIn, "50 stiff states solve on the GPU, banded or dense") {
  for (const std::string_view body : {banded_model, dense_model}) {
    const Model model = model_of(body, stiff_keys);
    Request request;
    // The stand-in watches every load and store, so the span is short.
    request.shared("t1", 0.05).count(2).device = Device::cuda;
    request.mode = Mode::persistent;
    const RunResult run = model.run(request);
    REQUIRE(run.device == Device::cuda);
    for (std::size_t sample = 0; sample < 2; ++sample) {
      CHECK(status_of(run, sample) == "ok");
      CHECK(at(run, "error", sample) < 1e-6);
      CHECK(at(run, "accepted", sample) < 30);
    }
  }
}

TEST_CASE_FIXTURE(StandIn, "a program in chapters runs on the GPU in every mode") {
  const Model model = compile(long_model());
  for (const Mode mode : all_modes) {
    Request request;
    request.shared("scale", 0.5).count(2).device = Device::cuda;
    request.mode = mode;
    check_long_model(model.run(request), 0.5);
  }
}

}  // namespace kernelc::testing
