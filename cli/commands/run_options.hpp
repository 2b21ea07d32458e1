#pragma once

#include <functional>

#include "cli/commands/commands.hpp"

namespace kernelc::cli {

/// An option of `run`, which the command line and a study file both give as text.
struct RunOption {
  enum class Form { value, repeated, flag };

  /// Its key in a study.
  [[nodiscard]] std::string key() const { return flag.substr(flag.find_first_not_of('-')); }

  std::string flag;
  std::string placeholder;
  std::string help;
  /// Throws `UsageError`. A flag's value is `true` or `false`.
  std::function<void(RunCommand&, const std::string& value)> apply;
  Form form = Form::value;
};

/// In the order of `--help`.
[[nodiscard]] const std::vector<RunOption>& run_options();
[[nodiscard]] const RunOption& run_option(std::string_view flag);

}  // namespace kernelc::cli
