#include <cmath>

#include "tests/cuda/stand_in.hpp"
#include "tests/support/default_cases.hpp"
#include "tests/support/dense_output_cases.hpp"
#include "tests/support/eventful_model.hpp"
#include "tests/support/hard_event_cases.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/mixed_stiffness.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {

TEST_CASE_FIXTURE(AnyGpu, "the hard cases of events come out right both ways in every mode") {
  for (const TwoWayCase& subject : some_of(hard_event_cases())) check_both_ways(subject, Device::cuda);
}

TEST_CASE_FIXTURE(AnyGpu, "nothing narrow is stepped over, and no unit matters, in every mode") {
  for (const DefaultCase& subject : some_of(narrow_feature_cases())) check_default(subject, Device::cuda);
  for (const DefaultCase& subject : some_of(scale_cases())) check_default(subject, Device::cuda);
}

TEST_CASE_FIXTURE(AnyGpu, "events come out right under the default keys in every mode") {
  for (const DefaultCase& subject : some_of(default_event_cases())) check_default(subject, Device::cuda);
}

TEST_CASE_FIXTURE(AnyGpu, "interpolants with further stages, and retraced steps, are right in every mode") {
  check_both_ways(tight_tolerance_case("dop853"), Device::cuda);
  check_both_ways(very_stiff_case(true), Device::cuda);
}

TEST_CASE_FIXTURE(AnyGpu,
                  "samples with events keep their bits in every mode, with more of them than threads") {
  const Model model = compile(eventful_model);
  const RunResult whole = model.run({.samples = 333, .device = Device::cuda, .mode = Mode::persistent});
  const RunResult cpu = model.run({.samples = 333, .device = Device::cpu});
  CHECK(std::ranges::equal(whole["status"].bytes(), cpu["status"].bytes()));
  CHECK(std::ranges::equal(whole["bounces"].bytes(), cpu["bounces"].bytes()));
  for (const Mode mode : {Mode::graph, Mode::compacted, Mode::reordered}) {
    const RunResult run = model.run({.samples = 333, .device = Device::cuda, .mode = mode});
    CHECK(run.steps == whole.steps);
    CHECK_MESSAGE(difference(run, whole) == "", name_of(mode));
  }
}

TEST_CASE_FIXTURE(AnyGpu, "chunks carry results that an `array` sizes, and counts that are not kept") {
  const Model model = compile(R"(
    model m {
      array times[n]; param k
      state y = 1; y' = -k * y
      output saved = y at times
      solve { t1 = 1; rtol = 1e-8; atol = 1e-10; max_steps = 200; method = dopri5 }
    })");
  std::vector<double> rates(150, 2);
  rates[7] = rates[140] = 1e6;
  Request request;
  request.array("times", {3}, {0, 0.5, 2}).each("k", rates).device = Device::cuda;
  request.counts_stiff_samples = true;
  const RunResult whole = model.run(request);
  check_results(whole, {{"saved", {1, std::exp(-1), not_a_number}}}, 149);

  request.keep = {"saved"};
  request.device_memory = model.run(request).gpu->bytes - 1;
  const RunResult chunked = model.run(request);
  CHECK(chunked.gpu->chunks > 1);
  CHECK(difference(chunked, whole) == "");
  CHECK(chunked.steps == whole.steps);
  CHECK(chunked.stiff_samples == 2);
}

TEST_CASE_FIXTURE(AnyGpu, "mild and stiff samples share a run on the GPU, in every mode and in chunks") {
  using namespace mixed_stiffness;
  const Model model = model_with("auto");
  Request request;
  give_rows(request, 0, 150).device = Device::cuda;
  const RunResult whole = model.run(request);
  check_solution(whole);
  for (const Mode mode : all_modes) {
    INFO(name_of(mode));
    request.mode = mode;
    request.device_memory = 0;
    request.device_memory = model.run(request).gpu->bytes * 2 / 3;
    const RunResult chunked = model.run(request);
    CHECK(chunked.gpu->chunks > whole.gpu->chunks);
    CHECK(difference(chunked, whole) == "");
  }
  for (const std::int64_t row : {3, 4, 122}) {
    Request alone;
    give_rows(alone, row, 1).device = Device::cuda;
    CHECK(difference(whole, row, model.run(alone), 0, 1) == "");
  }
}

}  // namespace kernelc::testing
