// Times `kernelc run` in fresh processes: one Kepler orbit with an empty cache and a full one, and the
// compiles of large models.

#include <fmt/format.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "bench/timings.hpp"
#include "cache/cache.hpp"
#include "compiler/toolchain/subprocess.hpp"
#include "support/error.hpp"

namespace kernelc::bench {
namespace {

constexpr int rounds = 11;
constexpr int large_rounds = 5;
constexpr const char* kepler = KERNELC_SOURCE_DIR "/examples/kepler.dsl";

struct Start {
  std::string cache_use;  ///< what the report must say
  Timings process;
  Timings compile;
};

void measure(Start& start, const std::string& file) {
  const Stopwatch stopwatch;
  const FinishedProcess run = run_process(KERNELC_PROGRAM, {"run", file, "--json"});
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

void compare_cold_and_warm() {
  Start cold = {"miss"};
  Start warm = {"hit"};
  for (int round = 0; round < rounds; ++round) {
    cache::Store(KERNELC_SCRATCH_CACHE).clear();
    measure(cold, kepler);
    measure(warm, kepler);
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

/// Reaction and diffusion along a line.
std::string equations_in_a_loop(int size) {
  return fmt::format(R"(
    const n = {}
    state u[n] = linspace(0, 1, n)
    u[0]' = u[1] - u[0]
    for i in 1..n - 1 {{ u[i]' = u[i - 1] - 2 * u[i] + u[i + 1] + k * u[i] * (1 - u[i]) }}
    u[n - 1]' = u[n - 2] - u[n - 1])",
                     size);
}

/// A network of reactions, as a program would export it: each species has its own name, partners and rates.
std::string equations_written_out(int size) {
  std::string text;
  for (int i = 0; i < size; ++i) text += fmt::format("state x{} = {}\n", i, 1 + i % 7);
  for (int i = 0; i < size; ++i) {
    text += fmt::format("x{0}' = 0.{1} * x{2} - k * x{0} * x{3} / ({1} + x{0})\n", i, i + 1,
                        (7 * i + 3) % size, (11 * i + 5) % size);
  }
  return text;
}

std::string write_model(const std::string& name, const std::string& equations) {
  const std::filesystem::path folder = KERNELC_SCRATCH_CACHE "_models";
  std::filesystem::create_directories(folder);
  const std::filesystem::path file = folder / (name + ".dsl");
  if (!(std::ofstream(file) << fmt::format("model m {{\nparam k = 1\n{}\nsolve {{ t1 = 1 }}\n}}\n",
                                           equations)))
    throw Error("cannot write " + file.string());
  return file;
}

void compare_sizes() {
  struct Subject {
    std::string name;
    std::string file;
    Start cold = {"miss"};
  };
  std::vector<Subject> subjects = {
      {"Kepler", kepler}, {"1,000 states with `for`", write_model("loop", equations_in_a_loop(1000))}};
  for (const int size : {100, 200, 400}) {
    subjects.push_back({fmt::format("{} equations written out", size),
                        write_model(fmt::format("written_{}", size), equations_written_out(size))});
  }
  for (int round = 0; round < large_rounds; ++round) {
    cache::Store(KERNELC_SCRATCH_CACHE).clear();
    for (Subject& subject : subjects) measure(subject.cold, subject.file);
  }

  fmt::print(
      "\nThe targets: at most 5 times Kepler's with `for`, and about linear growth when written out.\n\n");
  fmt::print("{:<28}{:>34}{:>14}\n", "", fmt::format("seconds.compile, {} rounds", large_rounds),
             "to Kepler's");
  for (const Subject& subject : subjects) {
    fmt::print("{:<28}{:>34}{:>14.1f}\n", subject.name, in_milliseconds(subject.cold.compile),
               subject.cold.compile.median() / subjects.front().cold.compile.median());
  }
}

void compare() {
  setenv("KERNELC_CACHE_DIR", KERNELC_SCRATCH_CACHE, 1);
  compare_cold_and_warm();
  compare_sizes();
}

}  // namespace
}  // namespace kernelc::bench

int main() try { kernelc::bench::compare(); } catch (const std::exception& error) {
  std::fprintf(stderr, "startup_bench: %s\n", error.what());
  return 1;
}
