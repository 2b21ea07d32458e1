#include <unistd.h>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/progress_line.hpp"
#include "cli/signals.hpp"

namespace kernelc::cli {
namespace {

enum class ExitStatus { success = 0, error = 1, wrong_usage = 2, samples_failed = 3 };

void show_progress(Command& command, ProgressLine& progress) {
  if (isatty(STDERR_FILENO) != 0) command.progress = std::bind_front(&ProgressLine::update, &progress);
  command.notify = [&progress, print_notice = command.notify](Notice kind, std::string_view text) {
    progress.wipe();
    print_notice(kind, text);
  };
}

ExitStatus run(Command command) {
  ProgressLine progress;
  show_progress(command, progress);
  command.holding = Holding::nothing;
  command.uses_mpi = true;
  const Outcome outcome = run_study(command);
  progress.wipe();
  if (!outcome) return ExitStatus::success;

  const kernelc_report& report = *outcome.get().report;
  if (*report.gpu_passed_over != '\0')
    print_warning(std::string("ran on the CPU: ") + report.gpu_passed_over);
  print(outcome.standard_output());
  if (report.failed + report.unconverged == 0) return ExitStatus::success;
  print_warning(outcome.failure_notice());
  return ExitStatus::samples_failed;
}

ExitStatus execute(Invocation wanted) {
  wanted.command.notify = [](Notice kind, std::string_view text) {
    kind == Notice::warning ? print_warning(text) : print_diagnostics(text);
  };
  if (!wanted.tool) return run(std::move(wanted.command));
  ProgressLine progress;
  show_progress(wanted.command, progress);
  const std::string text = wanted.tool(wanted.command);
  progress.wipe();
  print(text);
  return ExitStatus::success;
}

ExitStatus report_current_error() {
  try {
    throw;
  } catch (const UsageError& error) {
    print_error(error.what());
    return ExitStatus::wrong_usage;
  } catch (const CompileError& error) {
    print_diagnostics(error.what());
  } catch (const Omission& error) {
    print_error(std::string(error.what()) + "\n  hint: try `" + error.options + '`');
  } catch (const std::bad_alloc&) {
    print_error("out of memory");
  } catch (const std::exception& error) {
    print_error(error.what());
  }
  return ExitStatus::error;
}

}  // namespace
}  // namespace kernelc::cli

int main(int argc, char** argv) {
  using namespace kernelc::cli;
  watch_for_signals();
  try {
    return static_cast<int>(execute(parse_arguments(argc, argv)));
  } catch (...) {
    return static_cast<int>(report_current_error());
  }
}
