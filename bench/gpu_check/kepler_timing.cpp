// Every arm is timed from first states in host memory to results in host memory. The arms take turns, so that
// a change in the GPU's clock falls on them all, and no time counts unless its orbits are right.

#include "bench/gpu_check/kepler_timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "bench/gpu_check/comparison.hpp"
#include "bench/gpu_check/plain_kepler.hpp"
#include "support/error.hpp"

namespace kernelc::gpu_check {
namespace {

constexpr int fewest_rounds = 3;
constexpr int most_rounds = 15;
/// A GPU with slow doubles gets fewer rounds, rather than a run of many minutes.
constexpr double seconds_for_a_batch = 20;
/// Up to here the CPU may be the faster, so it shows whether `auto` is right.
constexpr std::int64_t most_orbits_on_cpu = 10'000;

struct Arm {
  KeplerTime time;
  std::function<RunResult()> run;
  std::optional<RunResult> checked;
  bool is_sound = true;
};

/// Each orbit's elements and first state, from a run that takes no step.
RunResult draw_orbits(const Model& kepler, std::int64_t count) {
  Array zero(DType::f64, {});
  zero.elements<double>()[0] = 0;
  return kepler.run({.inputs = {{"solve.t1", zero, "gpu-check"}},
                     .samples = count,
                     .keep = std::vector<std::string>{"e", "angle", "r", "v"},
                     .device = Device::cpu});
}

/// The plain kernel comes first.
std::vector<Arm> make_arms(const PlainKepler& plain, const Model& kepler, const RunResult& orbits) {
  std::vector<Arm> arms;
  arms.push_back({{orbits.samples, "plain"}, [&] { return plain.run(orbits["r"], orbits["v"]); }});
  const auto add = [&](std::string_view name, std::optional<Device> device, std::optional<Mode> mode) {
    const RunRequest request = {.inputs = {{"r", orbits["r"], "gpu-check"}, {"v", orbits["v"], "gpu-check"}},
                                .keep = std::vector<std::string>{"r", "v", "accepted", "rejected"},
                                .device = device,
                                .mode = mode};
    arms.push_back({{orbits.samples, std::string(name)}, [&kepler, request] { return kepler.run(request); }});
  };
  for (const Mode mode : all_modes) add(name_of(mode), Device::cuda, mode);
  add("auto", std::nullopt, std::nullopt);
  if (orbits.samples <= most_orbits_on_cpu) add("cpu", Device::cpu, std::nullopt);
  return arms;
}

bool is_plain(const Arm& arm) { return arm.time.arm == "plain"; }

std::int64_t sum(const Array& counts) {
  const std::span elements = counts.elements<std::int64_t>();
  return std::reduce(elements.begin(), elements.end());
}

/// The first run is not timed. It loads the code, and gives the bits that the timed runs must have.
std::string warm_up(Arm& arm, const RunResult& orbits, const std::vector<Arm>& arms) {
  RunResult run = arm.run();
  arm.time.largest_error = require_analytic_orbits(run, orbits);
  arm.time.attempts = sum(run["accepted"]) + sum(run["rejected"]);
  arm.time.ran_as = fmt::format("{} {}", name_of(run.device), is_plain(arm) ? "plain" : name_of(run.mode));
  for (const Arm& other : arms) {
    if (other.checked && !is_plain(other) && other.checked->device == run.device)
      require_same_bits(run, *other.checked, other.time.arm);
  }
  arm.checked = std::move(run);
  return fmt::format("{}, at most {:.2g} from the analytic orbits", arm.time.ran_as, arm.time.largest_error);
}

void take_turn(Arm& arm) {
  const bench::Stopwatch stopwatch;
  const RunResult run = arm.run();
  const double seconds = stopwatch.seconds();
  require_same_bits(run, *arm.checked, "the run that was checked");
  arm.time.seconds.add(seconds);
  ++arm.time.rounds;
}

void take_turns(std::vector<Arm>& arms, Findings& findings) {
  const bench::Stopwatch stopwatch;
  for (int round = 1; round <= most_rounds; ++round) {
    for (Arm& arm : arms) {
      try {
        if (arm.is_sound) take_turn(arm);
      } catch (const Error& error) {
        arm.is_sound = false;
        findings.fail(fmt::format("{} orbits, {}, round {}", arm.time.orbits, arm.time.arm, round),
                      error.what());
      }
    }
    if (round >= fewest_rounds && stopwatch.seconds() > seconds_for_a_batch) break;
  }
}

void print_table(const std::vector<Arm>& arms) {
  const Arm& plain = arms.front();
  fmt::print("\n{:<16}{:>11}{:>22}{:>9}{:>15}  {}\n", fmt::format("{} orbits", plain.time.orbits),
             "median ms", "range", "x plain", "largest error", "ran as");
  for (const Arm& arm : arms) {
    if (!arm.is_sound) continue;
    const bench::Timings& seconds = arm.time.seconds;
    fmt::print("{:<16}{:>11.3f}{:>22}{:>9}{:>15.2e}  {}\n", arm.time.arm, 1e3 * seconds.median(),
               fmt::format("{:.3f} to {:.3f}", 1e3 * seconds.least(), 1e3 * seconds.most()),
               plain.is_sound ? fmt::format("{:.2f}", plain.time.seconds.median() / seconds.median()) : "",
               arm.time.largest_error, arm.time.ran_as);
  }
}

}  // namespace

void time_kepler(const cuda::Gpu& gpu, const Model& kepler, std::int64_t orbits, Findings& findings) {
  const cuda::Gpu::Current current(gpu);
  const PlainKepler plain(gpu, findings.code.plain_kepler_cubin(), orbits);
  const RunResult drawn = draw_orbits(kepler, orbits);
  std::vector<Arm> arms = make_arms(plain, kepler, drawn);
  for (Arm& arm : arms) {
    arm.is_sound = findings.attempt(fmt::format("{} orbits, {}", orbits, arm.time.arm),
                                    [&] { return warm_up(arm, drawn, arms); });
  }
  if (findings.is_stand_in) return;

  take_turns(arms, findings);
  print_table(arms);
  for (const Arm& arm : arms) {
    if (arm.is_sound) findings.times.push_back(arm.time);
  }
}

}  // namespace kernelc::gpu_check
