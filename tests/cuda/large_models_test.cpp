#include "tests/support/large_models.hpp"
#include "compiler/compilation.hpp"
#include "tests/cuda/stand_in.hpp"
#include "tests/solver/solving.hpp"
#include "tests/support/long_check.hpp"
#include "tests/support/long_model.hpp"
#include "tests/support/stiff_models.hpp"

namespace kernelc::testing {
namespace {

void check_stiff_solution(std::string_view body) {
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

/// `dense_model`, with another number of states.
std::string dense_model_of(int states) {
  std::string body(dense_model);
  for (std::size_t place = 0; (place = body.find("..50", place)) != std::string::npos; ++place)
    body.replace(place, 4, fmt::format("..{}", states));
  return body;
}

/// Lines that make `name` equal to `value`, by a long sum of its shares.
std::string long_way_to(std::string_view name, std::string_view value, int terms) {
  std::string lines = fmt::format("let {}0 = 0\n", name);
  for (int i = 1; i <= terms; ++i) {
    lines += fmt::format("let {0}{1} = {0}{2} + {3} * ({1} / {4})\n", name, i, i - 1, value,
                         terms * (terms + 1) / 2);
  }
  return lines + fmt::format("let {0} = {0}{1}\n", name, terms);
}

}  // namespace

TEST_CASE_FIXTURE(AnyGpu, "stiff states solve on the GPU, factored in a straight line or by loops") {
  for (const int states : {4, 20}) check_stiff_solution(dense_model_of(states));
}

TEST_CASE_FIXTURE(AnyGpu,
                  "50 stiff states solve on the GPU, banded or dense" * doctest::skip(!is_long_check())) {
  for (const std::string_view body : {banded_model, dense_model}) check_stiff_solution(body);
}

TEST_CASE_FIXTURE(AnyGpu, "a stiff network and many derivatives run on the GPU as loops") {
  const Network network{60};
  Request request;
  request.device = Device::cuda;
  request.mode = Mode::persistent;
  const RunResult stiff = model_of(network.body(), "t1 = 0.02; method = rodas4; atol = 1e-9").run(request);
  CHECK(relative_error(at(stiff, "s3"), network.in_sink(3, 1, 0.02)) < 1e-5);
  const RunResult decays =
      model_of(decays_with_derivatives(33), "t1 = 0.02; method = rk4; dt = 0.01").run(request);
  CHECK(relative_error(at(decays, "by_k", 11), -0.02 * std::exp(-0.02 * 4 / 3)) < 1e-7);
}

TEST_CASE_FIXTURE(AnyGpu, "a program in outlined functions runs on the GPU in every mode") {
  const std::string source = "model m {\nparam scale; param start = uniform(1, 2)\n" +
                             long_way_to("rate", "scale", 400) + long_way_to("first", "start", 400) +
                             "state a = first\n" + long_way_to("same", "a", 2000) +
                             "a' = -rate * same; output left = same\n"
                             "solve { method = rk4; dt = 1 / 16; t1 = 0.25 } }";
  REQUIRE(Compilation("model.dsl", source, {}).emit(Listing::cuda).find("void outlined0(") !=
          std::string::npos);
  const Model model = compile(source);
  for (const Mode mode : all_modes) {
    Request request;
    request.shared("scale", 0.5).count(2).device = Device::cuda;
    request.mode = mode;
    const RunResult run = model.run(request);
    for (std::size_t sample = 0; sample < 2; ++sample)
      CHECK(std::abs(at(run, "left", sample) - at(run, "start", sample) * std::exp(-0.125)) < 1e-7);
  }
}

TEST_CASE_FIXTURE(AnyGpu, "so does one of 600 states" * doctest::skip(!is_long_check())) {
  const Model model = compile(long_model());
  for (const Mode mode : all_modes) {
    Request request;
    request.shared("scale", 0.5).count(2).device = Device::cuda;
    request.mode = mode;
    check_long_model(model.run(request), 0.5);
  }
}

}  // namespace kernelc::testing
