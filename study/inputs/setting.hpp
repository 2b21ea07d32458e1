#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "study/inputs/given_input.hpp"

namespace kernelc::study {

/// A number or nested lists of them. They stay text until the input's type is known.
struct Literal {
  Shape shape;
  std::vector<std::string> elements;
};

/// One `--set`.
struct Setting {
  std::string name;
  std::variant<Literal, std::filesystem::path> value;
  std::string place;  ///< in a study file; empty on the command line

  [[nodiscard]] std::string source() const { return place.empty() ? "--set" : place; }
  [[nodiscard]] std::string origin() const { return place.empty() ? "--set " + name : place; }
};

/// `NAME=VALUE` or `NAME=@FILE`. Throws `UsageError`.
[[nodiscard]] Setting parse_setting(std::string_view text);

/// Throws `Error` if a file cannot be read or a number does not fit the input's type.
[[nodiscard]] GivenInput read_setting(const Setting& setting, const InputInfo& input);

}  // namespace kernelc::study
