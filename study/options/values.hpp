// Reads the values of options. Each function throws `UsageError`, starting with the option.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace kernelc::study {

[[nodiscard]] std::int64_t parse_count(std::string_view option, std::string_view text, std::int64_t least,
                                       std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// Its position among the choices.
[[nodiscard]] std::size_t parse_choice(std::string_view option, std::string_view text,
                                       const std::vector<std::string_view>& choices);

/// `true` or `false`.
[[nodiscard]] bool parse_flag(std::string_view option, std::string_view text);

/// Splits at the commas that are outside brackets and double quotes: `x,m[0,1],"Smith, J."`.
[[nodiscard]] std::vector<std::string> parse_names(std::string_view option, std::string_view text);
/// What `parse_names` takes for this one name.
[[nodiscard]] std::string quoted_name(std::string_view name);

/// `NAME=TEXT`, where `form` shows what is expected.
[[nodiscard]] std::pair<std::string, std::string> parse_named(std::string_view option, std::string_view text,
                                                              std::string_view form);

/// `m[0,1]` for `m[ 0, 1 ]`; any other name stays as it is.
[[nodiscard]] std::string tidy_name(std::string_view name);

}  // namespace kernelc::study
