#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "runtime/array.hpp"

namespace kernelc::cli {

/// A number or nested lists of them. They stay text until the input's type is known.
struct Literal {
  Shape shape;
  std::vector<std::string> elements;
};

/// One `--set`.
struct Setting {
  std::string name;
  std::variant<Literal, std::filesystem::path> value;
};

/// `NAME=VALUE` or `NAME=@FILE`. Throws `UsageError`.
[[nodiscard]] Setting parse_setting(std::string_view text);

/// Throws `Error` if a file cannot be read or a number does not fit the input's type.
[[nodiscard]] Array setting_values(const Setting& setting, const InputInfo& input);

}  // namespace kernelc::cli
