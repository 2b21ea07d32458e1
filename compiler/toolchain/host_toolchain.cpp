#include "compiler/toolchain/host_toolchain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <system_error>
#include <vector>

#include "compiler/toolchain/helper_protocol.hpp"
#include "compiler/toolchain/subprocess.hpp"
#include "module/archive.hpp"
#include "support/own_folder.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

/// Where the helper may be, best first.
std::vector<fs::path> helper_places() {
  const char* chosen = std::getenv("KERNELC_COMPILE_HELPER");
  if (chosen != nullptr && *chosen != '\0') return {chosen};

  const fs::path folder = own_folder();
  if (folder.empty()) return {};
  std::vector<fs::path> places;
  for (const char* way : {".", KERNELC_HELPER_FROM_PROGRAM, KERNELC_HELPER_FROM_LIBRARY, "../bin"}) {
    const fs::path place = (folder / way / helper_protocol::program_name).lexically_normal();
    if (std::ranges::count(places, place) == 0) places.push_back(place);
  }
  return places;
}

/// A helper that computes may just have a large model. One that does nothing has hung.
Patience patience(const Interruption& interruption) {
  const char* chosen = std::getenv("KERNELC_COMPILE_TIMEOUT");
  if (chosen == nullptr || *chosen == '\0')
    return {std::chrono::minutes(10), std::chrono::seconds(20), interruption};
  const std::string_view text = chosen;
  double seconds = 0;
  const bool is_number = std::from_chars(text.begin(), text.end(), seconds).ptr == text.end();
  if (!is_number || !(seconds > 0))
    throw Error(
        fmt::format("KERNELC_COMPILE_TIMEOUT: expected a positive number of seconds, but got `{}`", text));
  const std::chrono::duration<double> limit(std::min(seconds, 1e9));
  return {.total = std::chrono::ceil<std::chrono::milliseconds>(limit), .interruption = interruption};
}

std::string explain_missing_helper() {
  std::string message = fmt::format("cannot find the compile helper `{}`", helper_protocol::program_name);
  for (const fs::path& place : helper_places()) message += fmt::format("\n  not at {}", place.string());
  return message + "\n  hint: set KERNELC_COMPILE_HELPER to its path";
}

bool succeeded(const FinishedProcess& run) {
  if (run.signal || run.given_up_after || run.output.empty()) return false;
  if (archive::is_shared_object_cut_short(run.output)) return false;
  // Where the status was lost, silence has to do: the helper prints nothing unless it fails.
  return run.exit_status ? *run.exit_status == 0 : run.errors.empty();
}

std::string explain_failure(const fs::path& helper, const FinishedProcess& run) {
  if (run.exit_status == helper_protocol::source_refused) {
    return "the generated code does not compile; this is a bug in kernelc, please report it with the model";
  }
  const std::string subject = "the compile helper " + helper.string();
  if (run.given_up_after) {
    return fmt::format(
        "{} was stopped after {:.3g} s without a result\n  hint: set KERNELC_COMPILE_TIMEOUT to the seconds "
        "that "
        "it may take",
        subject, std::chrono::duration<double>(*run.given_up_after).count());
  }
  if (run.signal)
    return fmt::format("{} died of signal {} ({})", subject, *run.signal, strsignal(*run.signal));
  if (run.exit_status > 0) return fmt::format("{} failed with exit status {}", subject, *run.exit_status);
  return subject + " ended without a result";
}

FinishedProcess run_helper(const fs::path& helper, std::string_view source, Isa isa, HostOutput output,
                           const HostOptions& options) {
  const std::string_view product =
      output == HostOutput::assembly ? helper_protocol::assembly : helper_protocol::shared_object;
  std::vector<std::string> arguments = {std::string(info(isa).name), std::string(product)};
  if (!options.soname.empty()) arguments.push_back(options.soname);
  try {
    return run_process(helper, std::move(arguments), source, patience(options.interruption));
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot run the compile helper {}: {}", helper.string(), error.what()));
  }
}

}  // namespace

std::string compile_host_source(std::string_view source, Isa isa, HostOutput output,
                                const HostOptions& options) {
  const std::optional<fs::path> helper = find_compile_helper();
  if (!helper) throw Error(explain_missing_helper());

  FinishedProcess run = run_helper(*helper, source, isa, output, options);
  if (succeeded(run)) return std::move(run.output);

  std::string message = explain_failure(*helper, run) + "\n" + run.errors;
  while (message.ends_with('\n')) message.pop_back();
  throw Error(message);
}

std::string_view host_toolchain_version() { return KERNELC_LLVM_VERSION; }

std::optional<fs::path> find_compile_helper() {
  for (const fs::path& place : helper_places()) {
    std::error_code ignored;
    if (fs::is_regular_file(place, ignored)) return place;
  }
  return std::nullopt;
}

}  // namespace kernelc
