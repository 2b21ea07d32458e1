#include <cmath>

#include "tests/cuda/stand_in.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(AnyGpu, "a variant saves at times and takes an element in every mode, on the model's GPU") {
  if (stand_in) stand_in->set("KERNELC_STAND_IN_DEVICES", "2");
  Model plain = compile(R"(
    model m {
      param k[2] = [1, 1]
      state y = 1; var is_late: bool = false
      let rate = k[0] * k[1]
      y' = -rate * (y - cos(t)) - sin(t)
      at 1 { is_late = true }
    })");
  plain.take_gpu_in_turn(1);
  const Model model =
      plain.with({.kept = {{"y", "is_late", "rate"}}, .saves_at_times = true, .element_inputs = {"k[1]"}});
  std::vector<double> rates(40, 2);
  rates[33] = 1e6;
  for (const Mode mode : {Mode::persistent, Mode::graph, Mode::compacted, Mode::reordered}) {
    Request request;
    request.each(times_input, {2, -1, 0.5}).each("k[1]", rates).device = Device::cuda;
    request.mode = mode;
    const RunResult run = model.run(request);
    if (stand_in) CHECK(run.gpu->ordinal == 1);
    CHECK(run.turned_stiff == 1);
    for (std::size_t row = 0; row < rates.size(); ++row) {
      CHECK(at(run, "t.end", row) == 2);
      CHECK(at(run, "y", 3 * row) == doctest::Approx(std::cos(2)).epsilon(2e-5));
      CHECK(at(run, "y", 3 * row + 2) == doctest::Approx(std::cos(0.5)).epsilon(2e-5));
      CHECK(at(run, "is_late", 3 * row) == 1);
      CHECK(std::isnan(at(run, "is_late", 3 * row + 1)));
      CHECK(at(run, "rate", 3 * row + 2) == rates[row]);
    }
  }
}

}  // namespace kernelc::testing
