// Times bench/robertson.dsl beside SUNDIALS CVODE at equal error and threads. For each error, a search on a
// few samples finds each solver's fastest settings. Then the arms take turns on the whole ensemble.
// It prints JSON for bench/card.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>
#include <functional>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "bench/robertson_cvode.hpp"
#include "bench/timings.hpp"
#include "runtime/model.hpp"

namespace kernelc::bench::robertson {
namespace {

constexpr std::int64_t search_samples = 64;

using Solve = std::function<Solutions(std::int64_t samples, Tolerances tolerances, int threads)>;

struct Solver {
  std::string name;
  Solve solve;
};

struct Arm {
  Solver solver;
  Tolerances tolerances;
  std::vector<double> seconds;
  double error = 0;
  double steps = 0;
};

Model compile_robertson() { return Model::load(KERNELC_SOURCE_DIR "/bench/robertson.dsl", {}); }

Array scalar(double value) {
  Array array(DType::f64, {});
  array.elements<double>()[0] = value;
  return array;
}

std::vector<double> copy_of(const Array& array) {
  const std::span values = array.elements<double>();
  return {values.begin(), values.end()};
}

// The model runs as written, so its time also covers drawing the rates, which the peer is given.
Solver kernelc_solver() {
  return {"kernelc", [model = compile_robertson()](std::int64_t samples, Tolerances tolerances, int threads) {
            const Array rtol = scalar(tolerances.rtol);
            const Array atol = scalar(tolerances.atol);
            const RunResult run =
                model.run({.inputs = {{"rtol", rtol, "the benchmark"}, {"atol", atol, "the benchmark"}},
                           .samples = samples,
                           .threads = threads,
                           .device = Device::cpu});
            return Solutions{copy_of(run["y"]), static_cast<double>(run.steps)};
          }};
}

/// The first has CVODE's defaults.
std::vector<Solver> cvode_solvers(std::span<const double> rates) {
  std::vector<Solver> solvers;
  for (const CvodeOptions options :
       {CvodeOptions{false, false}, {true, false}, {false, true}, {true, true}}) {
    solvers.push_back({fmt::format("CVODE{}{}", options.refreshes_matrix ? ", fresh LU" : "",
                                   options.resizes_freely ? ", free steps" : ""),
                       [=](std::int64_t samples, Tolerances tolerances, int threads) {
                         return solve_by_cvode(rates.first(3 * samples), tolerances, options, threads);
                       }});
  }
  return solvers;
}

/// The root mean square of the relative errors.
double error_of(const Solutions& found, const Solutions& reference) {
  double squares = 0;
  for (std::size_t i = 0; i < found.y.size(); ++i) squares += std::pow(found.y[i] / reference.y[i] - 1, 2);
  return std::sqrt(squares / static_cast<double>(found.y.size()));
}

/// Bisects for the loosest tolerances in the given ratio that reach the error.
std::optional<Tolerances> tolerances_for(const Solver& solver, double atol_ratio, double error,
                                         const Solutions& reference) {
  double tight = error * 1e-3;
  double loose = std::min(error * 1e3, 0.1);
  std::optional<Tolerances> best;
  for (int turn = 0; turn < 8; ++turn) {
    const double rtol = std::sqrt(tight * loose);
    const Tolerances tolerances{rtol, rtol * atol_ratio};
    const bool is_enough = error_of(solver.solve(search_samples, tolerances, 1), reference) <= error;
    (is_enough ? tight : loose) = rtol;
    if (is_enough) best = tolerances;
  }
  return best;
}

Arm fastest_arm(std::span<const Solver> solvers, double error, const Solutions& reference) {
  std::vector<Arm> arms;
  for (const Solver& solver : solvers) {
    for (const double atol_ratio : {1e-1, 1e-2, 1e-3, 1e-5}) {
      if (const auto tolerances = tolerances_for(solver, atol_ratio, error, reference))
        arms.push_back({solver, *tolerances});
    }
  }
  if (arms.empty()) throw std::runtime_error(fmt::format("{} misses an error of {}", solvers[0].name, error));
  for (int round = 0; round < 5; ++round) {
    for (Arm& arm : arms) {
      const Stopwatch stopwatch;
      arm.solver.solve(search_samples, arm.tolerances, 1);
      arm.seconds.push_back(stopwatch.seconds());
    }
  }
  const Arm& best =
      *std::ranges::min_element(arms, {}, [](const Arm& arm) { return std::ranges::min(arm.seconds); });
  // The search saw only the first samples.
  Tolerances tolerances = best.tolerances;
  for (int turn = 0; turn < 40; ++turn) {
    if (error_of(best.solver.solve(std::ssize(reference.y) / 3, tolerances, 2), reference) <= error) break;
    tolerances = {0.9 * tolerances.rtol, 0.9 * tolerances.atol};
  }
  return {best.solver, tolerances};
}

/// Round 0 only warms up and checks.
void take_turns(std::vector<Arm>& arms, int rounds, int threads, double error, const Solutions& reference) {
  for (int round = 0; round <= rounds; ++round) {
    for (Arm& arm : arms) {
      const Stopwatch stopwatch;
      const Solutions found = arm.solver.solve(std::ssize(reference.y) / 3, arm.tolerances, threads);
      if (round > 0) arm.seconds.push_back(stopwatch.seconds());
      arm.error = error_of(found, reference);
      arm.steps = found.steps;
      // Instruction sets round differently.
      if (!(arm.error < 1.1 * error))
        throw std::runtime_error(fmt::format("{} is off by {}", arm.solver.name, arm.error));
    }
  }
}

nlohmann::json record_of(const Arm& arm) {
  return {{"name", arm.solver.name}, {"rtol", arm.tolerances.rtol}, {"atol", arm.tolerances.atol},
          {"error", arm.error},      {"attempts", arm.steps},       {"seconds", arm.seconds}};
}

void compare(std::int64_t samples, int rounds, int threads, const std::vector<double>& errors) {
  const std::vector<double> rates =
      copy_of(compile_robertson().run({.samples = samples, .keep = std::vector<std::string>{"k"}})["k"]);
  const std::vector<Solver> peers = cvode_solvers(rates);
  const Solver ours = kernelc_solver();

  const Solutions reference = peers[0].solve(samples, {1e-13, 1e-20}, 2);
  const double doubt = error_of(ours.solve(search_samples, {1e-11, 1e-15}, 2), reference);
  if (!(doubt < 1e-10)) throw std::runtime_error(fmt::format("the solvers' references differ by {}", doubt));

  nlohmann::json contests;
  for (const double error : errors) {
    std::vector arms = {fastest_arm(peers, error, reference), fastest_arm({&ours, 1}, error, reference)};
    take_turns(arms, rounds, threads, error, reference);
    contests.push_back({{"error", error}, {"peer", record_of(arms[0])}, {"kernelc", record_of(arms[1])}});
  }
  const nlohmann::json record = {
      {"samples", samples}, {"versions", {{"SUNDIALS", cvode_version()}}}, {"contests", contests}};
  fmt::print("{}\n", record.dump());
}

}  // namespace
}  // namespace kernelc::bench::robertson

int main(int argc, char** argv) try {
  namespace robertson = kernelc::bench::robertson;
  std::int64_t samples = 1000;
  int rounds = 5;
  int threads = 1;
  std::vector errors = {1e-4, 1e-6, 1e-8};
  CLI::App app("Times a Robertson ensemble beside SUNDIALS CVODE.");
  app.add_option("-n,--samples", samples)
      ->check(CLI::Range(robertson::search_samples, std::int64_t{100'000'000}))
      ->capture_default_str();
  app.add_option("--rounds", rounds)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--threads", threads)->check(CLI::PositiveNumber)->capture_default_str();
  app.add_option("--errors", errors)->check(CLI::Range(1e-8, 1e-3))->capture_default_str();
  CLI11_PARSE(app, argc, argv);
  robertson::compare(samples, rounds, threads, errors);
} catch (const std::exception& error) {
  std::fprintf(stderr, "robertson_bench: %s\n", error.what());
  return 1;
}
