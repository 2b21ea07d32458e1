// Times `kernelc run` on one Kepler orbit in fresh processes, by turns with an empty cache and a full one.

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <nlohmann/json.hpp>

#include "bench/timings.hpp"
#include "cache/cache.hpp"
#include "compiler/toolchain/subprocess.hpp"
#include "support/error.hpp"

namespace kernelc::bench {
namespace {

constexpr int rounds = 11;

struct Start {
  std::string cache_use;  ///< what the report must say
  Timings process;
  Timings compile;
};

void measure(Start& start) {
  const Stopwatch stopwatch;
  const FinishedProcess run =
      run_process(KERNELC_PROGRAM, {"run", KERNELC_SOURCE_DIR "/examples/kepler.dsl", "--json"});
  start.process.add(stopwatch.seconds());
  if (run.exit_status != 0) throw Error("kernelc failed:\n" + run.errors);

  const auto report = nlohmann::json::parse(run.output);
  if (report.at("cache") != start.cache_use)
    throw Error("expected a cache " + start.cache_use + ":\n" + run.output);
  start.compile.add(report.at("seconds").at("compile").get<double>());
}

std::string in_milliseconds(const Timings& time) {
  return fmt::format("{:.2f} ({:.2f} to {:.2f})", 1e3 * time.median(), 1e3 * time.least(), 1e3 * time.most());
}

void compare() {
  setenv("KERNELC_CACHE_DIR", KERNELC_SCRATCH_CACHE, 1);
  Start cold = {"miss"};
  Start warm = {"hit"};
  for (int round = 0; round < rounds; ++round) {
    cache::Store(KERNELC_SCRATCH_CACHE).clear();
    measure(cold);
    measure(warm);
  }

  fmt::print("Milliseconds: medians of {} rounds, with their range.\n\n", rounds);
  fmt::print("{:<16}{:>30}{:>26}{:>14}\n", "", "cold", "warm", "cold / warm");
  const auto print_row = [](std::string_view name, const Timings& slow, const Timings& fast) {
    fmt::print("{:<16}{:>30}{:>26}{:>14.1f}\n", name, in_milliseconds(slow), in_milliseconds(fast),
               slow.median() / fast.median());
  };
  print_row("whole process", cold.process, warm.process);
  print_row("seconds.compile", cold.compile, warm.compile);
}

}  // namespace
}  // namespace kernelc::bench

int main() try { kernelc::bench::compare(); } catch (const std::exception& error) {
  std::fprintf(stderr, "startup_bench: %s\n", error.what());
  return 1;
}
