#include "bench/gpu_check/gradient_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"
#include "tests/support/examples.hpp"

namespace kernelc::gpu_check {
namespace {

/// The distance, over the size of what is expected.
double relative_distance(std::span<const double> found, std::span<const double> expected) {
  double distance = 0;
  double size = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    distance = std::hypot(distance, found[i] - expected[i]);
    size = std::hypot(size, expected[i]);
  }
  return distance / size;
}

}  // namespace

std::optional<CheckedGradient> checked_gradient_of(const std::string& example) {
  if (example == "tiling") return {{"value", "box"}};
  if (example == "lotka_volterra") return {{"course", "birth"}};
  if (example == "neural_ode") return {{"path", "weights"}};
  return std::nullopt;
}

void check_gradient(const std::string& example, Effort effort, Findings& findings) {
  const std::optional<CheckedGradient> checked = checked_gradient_of(example);
  if (!checked) return;
  const Model model = findings.code.load_with_gradient(example);
  Array one(DType::f64, {});
  one.elements<double>()[0] = 1;
  const std::vector<Input> cotangents = {{checked->result, one, "gpu-check"}};
  testing::ExampleRequest request(model.description(), effort == Effort::full ? 10'007 : 37);
  request.keep = {checked->input};
  request.device = Device::cpu;
  const RunResult cpu = model.vjp(request, cotangents);

  // The devices round differently, so a model's steps may differ.
  const double allowed = model.description().is_kernel ? 1e-11 : 1e-5;
  request.device = Device::cuda;
  std::optional<RunResult> first;
  for (const Mode mode : all_modes) {
    findings.attempt(fmt::format("{}, gradient, {}", example, name_of(mode)), [&] {
      request.mode = mode;
      RunResult run = model.vjp(request, cotangents);
      const Array& found = run[checked->input];
      const double distance =
          relative_distance(found.elements<double>(), cpu[checked->input].elements<double>());
      const std::string detail = fmt::format("{:.2g} from the CPU's, of {} samples", distance, run.samples);
      if (!(distance <= allowed)) throw Error("it is " + detail);
      if (first && !std::ranges::equal(found.bytes(), (*first)[checked->input].bytes()))
        throw Error(fmt::format("its bits differ from those of {} mode", name_of(first->mode)));
      if (!first) first = std::move(run);
      return detail;
    });
  }
}

}  // namespace kernelc::gpu_check
