#pragma once

#include <kernelc/commands.hpp>

namespace kernelc::cli {

/// What the command line asks for.
struct Invocation {
  /// Gives the text to print. Empty for `run`.
  std::function<std::string(const Command&)> tool;
  Command command;
};

/// Throws `UsageError`. The values are left for the library to check.
[[nodiscard]] Invocation parse_arguments(int argc, const char* const* argv);

}  // namespace kernelc::cli
