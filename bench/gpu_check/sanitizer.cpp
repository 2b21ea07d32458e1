#include "bench/gpu_check/sanitizer.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <sstream>

#include "compiler/toolchain/subprocess.hpp"

namespace kernelc::gpu_check {
namespace {

namespace fs = std::filesystem;

constexpr int seconds_for_a_tool = 50;
constexpr int timed_out = 124;  ///< the exit status of timeout(1)
constexpr std::size_t longest_report = 4000;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::optional<fs::path> find_sanitizer() {
  std::istringstream folders(
      fmt::format("{}:{}/bin:/usr/local/cuda/bin", variable("PATH"), variable("CUDA_HOME")));
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path program = fs::path(folder) / "compute-sanitizer";
    if (!folder.empty() && access(program.c_str(), X_OK) == 0) return program;
  }
  return std::nullopt;
}

// The runtime checks every driver call itself, and expects some to fail.
FinishedProcess run_tool(const fs::path& sanitizer, const char* tool,
                         const std::vector<std::string>& command) {
  std::vector<std::string> words = {"timeout", "--kill-after=5", std::to_string(seconds_for_a_tool),
                                    sanitizer};
  words.insert(words.end(), {"--tool", tool, "--error-exitcode", "1", "--report-api-errors", "no"});
  words.insert(words.end(), command.begin(), command.end());
  return run_process("/usr/bin/env", std::move(words));
}

}  // namespace

void run_sanitizer(const std::vector<std::string>& command, Findings& findings) {
  const std::optional<fs::path> sanitizer = find_sanitizer();
  if (!sanitizer) {
    findings.sanitizer = "not found";
    return;
  }
  findings.sanitizer = "passed";
  // No kernel uses shared memory, which is all that racecheck watches.
  for (const char* tool : {"memcheck", "initcheck", "synccheck"}) {
    const FinishedProcess run = run_tool(*sanitizer, tool, command);
    const std::string report = run.output + run.errors;
    // As in some virtual machines, where kernels run well enough without it.
    if (report.find("Device not supported") != std::string::npos) {
      findings.sanitizer = "does not support this device";
      return;
    }
    const std::string name = fmt::format("compute-sanitizer, {}", tool);
    if (run.exit_status == 0) {
      findings.checks.push_back({name, true, "no errors"});
      continue;
    }
    findings.sanitizer = "failed";
    const std::string cause = run.exit_status == timed_out
                                  ? fmt::format("it did not end in {} s", seconds_for_a_tool)
                                  : "it reported";
    findings.fail(name, fmt::format("{}\n{}", cause, report.substr(0, longest_report)));
  }
}

}  // namespace kernelc::gpu_check
