// Times examples/kepler.dsl beside the same scheme in scalar C++. The arms take turns, so that a change in
// the machine's speed falls on them all, and no time counts unless its orbits are right.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>
#include <functional>

#include "bench/ensemble_accuracy.hpp"
#include "bench/scalar_kepler.hpp"
#include "bench/timings.hpp"
#include "runtime/model.hpp"

namespace kernelc::bench {
namespace {

Model compile_kepler(Isa isa) { return Model::load(KERNELC_SOURCE_DIR "/examples/kepler.dsl", {.isa = isa}); }

/// Each orbit's elements and first state, from a run that takes no step.
RunResult draw_orbits(std::int64_t count) {
  Array zero(DType::f64, {});
  zero.elements<double>()[0] = 0;
  return compile_kepler(best_isa())
      .run({.inputs = {{"solve.t1", zero, "the benchmark"}},
            .samples = count,
            .keep = std::vector<std::string>{"e", "angle", "r", "v"}});
}

struct Turn {
  double seconds = 0;
  std::int64_t attempts = 0;
  kepler::Accuracy accuracy;
};

kepler::Accuracy check(const RunResult& orbits, std::span<const double> r,
                       std::span<const std::int64_t> accepted) {
  return kepler::check_accuracy(
      {orbits["e"].elements<double>(), orbits["angle"].elements<double>(), r, accepted});
}

Turn run_scalar(const RunResult& orbits) {
  const std::span r0 = orbits["r"].elements<double>();
  const std::span v0 = orbits["v"].elements<double>();
  std::vector<double> r;
  std::vector<std::int64_t> accepted;
  r.reserve(r0.size());
  accepted.reserve(orbits.samples);
  std::int64_t attempts = 0;

  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < r0.size(); i += 3) {
    const kepler::Solution end =
        kepler::solve_scalar({r0[i], r0[i + 1], r0[i + 2], v0[i], v0[i + 1], v0[i + 2]});
    r.insert(r.end(), end.state.begin(), end.state.begin() + 3);
    accepted.push_back(end.accepted);
    attempts += end.accepted + end.rejected;
  }
  return {stopwatch.seconds(), attempts, check(orbits, r, accepted)};
}

// The model runs as written, so its time also covers drawing the orbits, which the peer is given.
Turn run_model(const Model& model, int threads, const RunResult& orbits) {
  const Stopwatch stopwatch;
  const RunResult end = model.run({.samples = orbits.samples, .threads = threads});
  return {stopwatch.seconds(), end.steps,
          check(orbits, end["r"].elements<double>(), end["accepted"].elements<std::int64_t>())};
}

struct Arm {
  std::string name;
  std::function<Turn()> run;
  Timings timings;
  Turn last;
};

/// The peer comes first. The last two differ only in their threads.
std::vector<Arm> make_arms(const RunResult& orbits) {
  std::vector<Arm> arms = {{"scalar C++", [&orbits] { return run_scalar(orbits); }}};
  const auto add = [&](Isa isa, int threads) {
    arms.push_back(
        {fmt::format("kernelc {}, {} thread{}", info(isa).name, threads, threads > 1 ? "s" : ""),
         [&orbits, threads, model = compile_kepler(isa)] { return run_model(model, threads, orbits); }});
  };
  const Isa headline = runs_here(Isa::avx2) ? Isa::avx2 : best_isa();
  for (const Isa isa : all_isas) {
    if (runs_here(isa) && isa != headline) add(isa, 1);
  }
  add(headline, 1);
  add(headline, 2);
  return arms;
}

void print_table(const std::vector<Arm>& arms, double orbits) {
  fmt::print("{:<26}{:>12}{:>18}{:>10}{:>10}{:>15}\n", "", "us an orbit", "range", "x scalar", "attempts",
             "largest error");
  const double scale = 1e6 / orbits;
  for (const Arm& arm : arms) {
    const Timings& time = arm.timings;
    fmt::print("{:<26}{:>12.2f}{:>18}{:>10.2f}{:>10.1f}{:>15.2e}\n", arm.name, scale * time.median(),
               fmt::format("{:.2f} to {:.2f}", scale * time.least(), scale * time.most()),
               arms.front().timings.median() / time.median(), static_cast<double>(arm.last.attempts) / orbits,
               arm.last.accuracy.largest_error);
  }
  fmt::print("\nTwo threads are {:.2f} times as fast as one.\n",
             arms[arms.size() - 2].timings.median() / arms.back().timings.median());
}

void compare(std::int64_t count, int rounds) {
  fmt::print("{} orbits, medians of {} rounds. Scalar C++ by {}.\n\n", count, rounds,
             kepler::scalar_compiler());
  const RunResult orbits = draw_orbits(count);
  std::vector<Arm> arms = make_arms(orbits);
  // Round 0 only warms up: it starts the threads and maps the code.
  for (int round = 0; round <= rounds; ++round) {
    for (Arm& arm : arms) {
      arm.last = arm.run();
      if (round > 0) arm.timings.add(arm.last.seconds);
    }
  }
  print_table(arms, static_cast<double>(count));
}

}  // namespace
}  // namespace kernelc::bench

int main(int argc, char** argv) try {
  std::int64_t orbits = 20'000;
  int rounds = 7;
  CLI::App app("Times the Kepler ensemble beside scalar C++.");
  app.add_option("-n,--orbits", orbits)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--rounds", rounds)->check(CLI::PositiveNumber)->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  kernelc::bench::compare(orbits, rounds);
} catch (const std::exception& error) {
  std::fprintf(stderr, "kepler_bench: %s\n", error.what());
  return 1;
}
