#pragma once

#include <algorithm>
#include <array>
#include <string_view>

/// The words that mean something of their own, which whoever writes source must know too.
namespace kernelc::dsl {

/// Such a word is a name only between backticks.
inline bool is_reserved(std::string_view word) {
  static constexpr auto keywords = std::to_array<std::string_view>(
      {"import", "const",  "fn",       "tableau", "model", "kernel", "param", "array", "state", "let",
       "var",    "output", "solve",    "when",    "at",    "for",    "in",    "if",    "then",  "else",
       "while",  "break",  "continue", "return",  "stop",  "and",    "or",    "not",   "true",  "false"});
  return std::ranges::find(keywords, word) != keywords.end();
}

/// Every model has these results, so it cannot declare them.
inline bool is_standard_result(std::string_view name) {
  return name == "t" || name == "status" || name == "accepted" || name == "rejected";
}

/// `param initial.x` is the input `x`, as the initial value of a state of that name would be.
inline constexpr std::string_view initial_prefix = "initial.";

inline bool has_unit_suffix(std::string_view name) {
  return name.ends_with(".amount") || name.ends_with(".concentration");
}

/// `x` for `initial.x`. Where `initial` is a name itself, its amount, concentration and count stay its own.
inline std::string_view input_name(std::string_view declared) {
  const bool is_initial =
      declared.starts_with(initial_prefix) && !has_unit_suffix(declared) && !declared.ends_with(".count");
  return is_initial ? declared.substr(initial_prefix.size()) : declared;
}

}  // namespace kernelc::dsl
