#include "bench/gpu_check/comparison.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "bench/ensemble_accuracy.hpp"
#include "support/error.hpp"

namespace kernelc::gpu_check {
namespace {

std::int64_t attempts(const RunResult& run, std::size_t sample) {
  return run["accepted"].elements<std::int64_t>()[sample] + run["rejected"].elements<std::int64_t>()[sample];
}

void require_prefix(const std::string& name, const RunResult& run, const RunResult& expected,
                    std::string_view whose) {
  const std::span bytes = run[name].bytes();
  const auto difference = std::ranges::mismatch(bytes, expected[name].bytes()).in1;
  if (difference == bytes.end()) return;
  const auto row_bytes = std::ssize(bytes) / run.samples;
  throw Error(fmt::format("`{}` of sample {} differs from that of {}", name,
                          (difference - bytes.begin()) / row_bytes, whose));
}

double require_close(const std::string& name, const RunResult& gpu, const RunResult& cpu, double own_error) {
  constexpr double rounding_per_step = 16 * std::numeric_limits<double>::epsilon();
  const std::span found = gpu[name].elements<double>();
  const std::span expected = cpu[name].elements<double>();
  const std::span statuses = cpu["status"].elements<std::uint8_t>();
  const std::span accepted = cpu["accepted"].elements<std::int64_t>();
  double largest_share = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (found[i] == expected[i] || (std::isnan(found[i]) && std::isnan(expected[i]))) continue;
    const std::size_t sample = i / (expected.size() / statuses.size());
    // One that failed on the way stopped wherever its own steps had taken it.
    const bool is_midway = is_failure(static_cast<Status>(statuses[sample])) && attempts(cpu, sample) > 0;
    if (is_midway && std::isfinite(found[i]) && std::isfinite(expected[i])) continue;

    const double rounding = rounding_per_step * static_cast<double>(accepted[sample] + 1);
    const bool is_given = name == "t" && static_cast<Status>(statuses[sample]) != Status::stopped;
    const double allowed = is_given ? 0 : 2 * own_error + rounding * (1 + std::abs(expected[i]));
    const double share = std::abs(found[i] - expected[i]) / allowed;
    if (!(share <= 1)) {
      throw Error(
          fmt::format("`{}` of sample {} is {} on the GPU and {} on the CPU, and may differ by {:.3g}", name,
                      sample, found[i], expected[i], allowed));
    }
    largest_share = std::max(largest_share, share);
  }
  return largest_share;
}

// Rounding can tip an attempt from accepted to rejected, but hardly moves the total.
void require_similar_effort(const RunResult& gpu, const RunResult& cpu) {
  const std::span statuses = cpu["status"].elements<std::uint8_t>();
  std::int64_t total = 0;
  for (std::size_t sample = 0; sample < statuses.size(); ++sample) {
    const std::int64_t expected = attempts(cpu, sample);
    const std::int64_t found = attempts(gpu, sample);
    const std::int64_t allowed =
        static_cast<Status>(statuses[sample]) == Status::max_steps ? 0 : 8 + expected / 10;
    if (std::abs(found - expected) > allowed)
      throw Error(
          fmt::format("sample {} took {} attempts on the GPU and {} on the CPU", sample, found, expected));
    total += found;
  }
  if (gpu.steps != total)
    throw Error(fmt::format("the GPU reports {} attempts, and its samples took {}", gpu.steps, total));
}

}  // namespace

OwnErrors measure_own_errors(const RunResult& run, const RunResult& accurate) {
  OwnErrors errors;
  for (const auto& [name, values] : run.results) {
    if (values.type() != DType::f64) continue;
    const std::span found = values.elements<double>();
    const std::span truth = accurate[name].elements<double>();
    double& largest = errors[name];
    for (std::size_t i = 0; i < found.size(); ++i) largest = std::max(largest, std::abs(found[i] - truth[i]));
  }
  return errors;
}

double require_agreement(const RunResult& gpu, const RunResult& cpu, const OwnErrors& own_errors) {
  for (const auto& [name, values] : cpu.results) {
    if (gpu[name].shape() != values.shape() || gpu[name].type() != values.type())
      throw Error(fmt::format("`{}` has another shape or type on the GPU", name));
    if (values.type() != DType::f64 && name != "accepted" && name != "rejected")
      require_prefix(name, gpu, cpu, "the CPU");
  }
  require_similar_effort(gpu, cpu);
  double largest_share = 0;
  for (const auto& [name, own_error] : own_errors)
    largest_share = std::max(largest_share, require_close(name, gpu, cpu, own_error));
  return largest_share;
}

void require_same_bits(const RunResult& run, const RunResult& expected, std::string_view whose) {
  for (const NamedArray& result : run.results) require_prefix(result.name, run, expected, whose);
}

double require_analytic_orbits(const RunResult& run, const RunResult& orbits) {
  const std::span statuses = run["status"].elements<std::uint8_t>();
  const auto failed = std::ranges::find_if(statuses, [](std::uint8_t status) { return status != 0; });
  if (failed != statuses.end())
    throw Error(fmt::format("orbit {} ended with status {}", failed - statuses.begin(), *failed));
  return kepler::check_accuracy({orbits["e"].elements<double>(), orbits["angle"].elements<double>(),
                                 run["r"].elements<double>(), run["accepted"].elements<std::int64_t>()})
      .largest_error;
}

}  // namespace kernelc::gpu_check
