#pragma once

#include <string>
#include <vector>

namespace kernelc::cli {

/// An option, as it is spelled and explained. Its last name, less the dashes, is the key of its setting.
struct Flag {
  enum class Form { value, required, optional_value, repeated, bare };

  std::string names;
  std::string placeholder;
  std::string help;
  Form form = Form::value;

  [[nodiscard]] std::string key() const {
    return names.substr(names.find_first_not_of('-', names.rfind(',') + 1));
  }
};

// In the order of `--help`.
[[nodiscard]] std::vector<Flag> check_flags();
[[nodiscard]] std::vector<Flag> run_flags();
[[nodiscard]] std::vector<Flag> fit_flags();
[[nodiscard]] std::vector<Flag> sensitivity_flags();
[[nodiscard]] std::vector<Flag> vjp_flags();
[[nodiscard]] std::vector<Flag> build_flags();
[[nodiscard]] std::vector<Flag> import_flags();
[[nodiscard]] std::vector<Flag> emit_flags();

}  // namespace kernelc::cli
