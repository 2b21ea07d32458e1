// The program behind scripts/gpu-check. `prepare` compiles the examples into a folder, and `check` needs
// nothing but that folder and a driver.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <exception>

#include "bench/gpu_check/example_checks.hpp"
#include "bench/gpu_check/gradient_checks.hpp"
#include "bench/gpu_check/graph_check.hpp"
#include "bench/gpu_check/kepler_timing.hpp"
#include "bench/gpu_check/sanitizer.hpp"
#include "support/error.hpp"

namespace kernelc::gpu_check {
namespace {

struct Options {
  std::string folder;
  std::string examples = KERNELC_SOURCE_DIR "/examples";
  std::vector<int> architectures;
  std::string results_file;
  bool is_quick = false;
  std::vector<std::string> own_command;
};

cuda::GpuInfo describe_first_gpu() { return cuda::describe_gpu(cuda::Driver(), 0); }

void prepare(const Options& options) {
  std::vector<DeviceTarget> targets;
  targets.reserve(options.architectures.size());
  for (const int architecture : options.architectures) targets.push_back({architecture});
  if (targets.empty()) targets.push_back(describe_first_gpu().target);
  prepare_code(options.examples, targets, options.folder);
}

Findings begin(const Options& options) {
  const cuda::GpuInfo gpu = describe_first_gpu();
  return {.gpu = gpu,
          .code = PreparedCode(options.folder, gpu.target),
          .is_stand_in = gpu.name.find("stand-in") != std::string::npos,
          .is_quick = options.is_quick};
}

/// An error outside any one check fails its stage, and the other stages still run.
void run_stage(const std::string& name, Findings& findings, const std::function<void()>& stage) {
  try {
    stage();
  } catch (const Error& error) {
    findings.fail(name, error.what());
  }
}

void check_examples(Effort effort, Findings& findings, const std::function<void()>& save) {
  // Held so that the context is made once, and not for each model.
  const cuda::Gpu gpu;
  for (const std::string& example : findings.code.examples) {
    const std::size_t checks = findings.checks.size();
    const std::int64_t failures = findings.failures();
    run_stage(example, findings, [&] {
      check_example(example, effort, findings);
      check_gradient(example, effort, findings);
    });
    fmt::print("{}: {} checks, {} failed\n", example, findings.checks.size() - checks,
               findings.failures() - failures);
    save();
  }
}

std::vector<std::int64_t> batches_to_time(const Findings& findings) {
  if (findings.is_quick) return {findings.is_stand_in ? 37 : 1'000};
  return {1'000, 10'000, 100'000, 1'000'000};
}

int check(const Options& options) {
  // An earlier run's file must not outlive a run that cannot start.
  if (std::filesystem::is_regular_file(options.results_file)) std::filesystem::remove(options.results_file);
  Findings findings = begin(options);
  fmt::print("{}, sm_{}, driver for CUDA {}; code for sm_{} from NVRTC {}\n", findings.gpu.name,
             findings.gpu.target.architecture, cuda_version_name(findings.gpu.target.driver_version),
             findings.code.architecture, findings.code.nvrtc);
  if (findings.is_stand_in) fmt::print("This is the stand-in and not a GPU, so no time is recorded.\n");

  // Saved often, so that a crash or a hang leaves what was found before it.
  const auto save = [&] { findings.write(options.results_file); };
  save();
  check_conditional_graph(findings);
  check_examples(options.is_quick ? Effort::quick : Effort::full, findings, save);
  run_stage("timing Kepler", findings, [&] {
    const cuda::Gpu gpu;
    const Model kepler = findings.code.load("kepler");
    for (const std::int64_t orbits : batches_to_time(findings)) {
      time_kepler(gpu, kepler, orbits, findings);
      save();
    }
  });
  // By now this process has no context, which a GPU in exclusive mode requires.
  if (!findings.is_stand_in) {
    std::vector<std::string> command = options.own_command;
    command.insert(command.end(), {"small-case", options.folder});
    run_sanitizer(command, findings);
  }
  findings.is_complete = true;
  save();

  fmt::print("\ncompute-sanitizer: {}\n{} checks, {} failed. The results are in {}\n", findings.sanitizer,
             findings.checks.size(), findings.failures(), options.results_file);
  return findings.failures() == 0 ? 0 : 1;
}

int run_small_case(const Options& options) {
  Findings findings = begin(options);
  check_examples(Effort::least, findings, [] {});
  return findings.failures() == 0 ? 0 : 1;
}

int run(int argc, char** argv) {
  Options options = {.own_command = {argv[0]}};
  CLI::App app("Checks kernelc on a GPU against the CPU, and times it.");
  app.set_version_flag("--version", KERNELC_VERSION);
  app.require_subcommand(1);
  const auto add_command = [&](const char* name, const char* description) {
    CLI::App* command = app.add_subcommand(name, description);
    command->add_option("folder", options.folder, "Where the compiled code is kept")->required();
    return command;
  };
  CLI::App* preparing = add_command("prepare", "Compile the examples");
  preparing->add_option("--arch", options.architectures, "Such as 80,90; by default this machine's GPU")
      ->delimiter(',');
  preparing->add_option("--examples", options.examples, "A folder with some of them, and Kepler among those");
  CLI::App* checking = add_command("check", "Check and time the compiled examples");
  checking->add_option("--out", options.results_file, "The results file")->required();
  checking->add_flag("--quick", options.is_quick, "Use small batches");
  checking->add_option("--start-with", options.own_command, "A word of the command that starts this program")
      ->allow_extra_args(false);
  add_command("small-case", "Run what `check` gives to compute-sanitizer");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }

  if (checking->parsed()) return check(options);
  if (!preparing->parsed()) return run_small_case(options);
  prepare(options);
  return 0;
}

}  // namespace
}  // namespace kernelc::gpu_check

int main(int argc, char** argv) try {
  // What was printed must reach a log even if the run is killed.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return kernelc::gpu_check::run(argc, argv);
} catch (const std::exception& error) {
  std::fprintf(stderr, "gpu-check: %s\n", error.what());
  return 2;
}
