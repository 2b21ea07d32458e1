#include "compiler/toolchain/host_toolchain.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <cstring>
#include <system_error>
#include <vector>

#include "compiler/toolchain/helper_protocol.hpp"
#include "compiler/toolchain/subprocess.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

namespace fs = std::filesystem;

/// Where the helper may be, best first.
std::vector<fs::path> helper_places() {
  const char* chosen = std::getenv("KERNELC_COMPILE_HELPER");
  if (chosen != nullptr && *chosen != '\0') return {chosen};

  std::error_code error;
  const fs::path folder = fs::read_symlink("/proc/self/exe", error).parent_path();
  if (error) return {};
  return {folder / helper_protocol::program_name,
          folder.parent_path() / "libexec/kernelc" / helper_protocol::program_name,
          folder.parent_path() / "bin" / helper_protocol::program_name};
}

std::string explain_missing_helper() {
  std::string message = fmt::format("cannot find the compile helper `{}`", helper_protocol::program_name);
  for (const fs::path& place : helper_places()) message += fmt::format("\n  not at {}", place.string());
  return message + "\n  hint: set KERNELC_COMPILE_HELPER to its path";
}

bool succeeded(const FinishedProcess& run) {
  if (run.signal || run.output.empty()) return false;
  // Where the status was lost, silence has to do: the helper prints nothing unless it fails.
  return run.exit_status ? *run.exit_status == 0 : run.errors.empty();
}

std::string explain_failure(const fs::path& helper, const FinishedProcess& run) {
  if (run.exit_status == helper_protocol::source_refused) {
    return "the generated code does not compile; this is a bug in kernelc, please report it with the model";
  }
  const std::string subject = "the compile helper " + helper.string();
  if (run.signal)
    return fmt::format("{} died of signal {} ({})", subject, *run.signal, strsignal(*run.signal));
  if (run.exit_status > 0) return fmt::format("{} failed with exit status {}", subject, *run.exit_status);
  return subject + " ended without a result";
}

FinishedProcess run_helper(const fs::path& helper, std::string_view source, Isa isa, HostOutput output) {
  const std::string_view product =
      output == HostOutput::assembly ? helper_protocol::assembly : helper_protocol::shared_object;
  try {
    return run_process(helper, {std::string(info(isa).name), std::string(product)}, source);
  } catch (const std::system_error& error) {
    throw Error(fmt::format("cannot run the compile helper {}: {}", helper.string(), error.what()));
  }
}

}  // namespace

std::string compile_host_source(std::string_view source, Isa isa, HostOutput output) {
  const std::optional<fs::path> helper = find_compile_helper();
  if (!helper) throw Error(explain_missing_helper());

  FinishedProcess run = run_helper(*helper, source, isa, output);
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
