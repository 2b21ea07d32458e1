#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/view.hpp"
#include "study/inputs/given_input.hpp"

namespace kernelc::study {

/// A number or nested lists of them. They stay text until the input's type is known.
struct Literal {
  Shape shape;
  std::vector<std::string> elements;
};

/// Written out, in a file, or in the caller's memory, which must last until it has been read.
using GivenValue = std::variant<Literal, std::filesystem::path, View>;

/// A number, a list or `@FILE`. Throws `UsageError`, starting with `option`.
[[nodiscard]] GivenValue parse_value(std::string_view text, std::string_view option);

/// One `--set`.
struct Setting {
  std::string name;
  GivenValue value;
  std::string place;  ///< in a study file; empty on the command line

  [[nodiscard]] std::string source() const { return place.empty() ? "--set" : place; }
  [[nodiscard]] std::string origin() const {
    if (std::holds_alternative<View>(value)) return "the given arrays";
    return place.empty() ? "--set " + name : place;
  }
};

/// `NAME=VALUE` or `NAME=@FILE`. Throws `UsageError`.
[[nodiscard]] Setting parse_setting(std::string_view text);

/// Throws `Error`, starting with `origin`, if a number does not fit the input's type, or if a file cannot be
/// read.
[[nodiscard]] InputValues read_value(const GivenValue& value, const InputInfo& input,
                                     const std::string& origin);
[[nodiscard]] GivenInput read_setting(const Setting& setting, const InputInfo& input);

}  // namespace kernelc::study
