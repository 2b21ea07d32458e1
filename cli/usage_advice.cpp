#include "cli/usage_advice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/nearest_name.hpp"

namespace kernelc::cli {
namespace {

struct OtherSpelling {
  std::string_view word;
  std::string_view ours;
};

constexpr auto other_spellings = std::to_array<OtherSpelling>({
    {"--n", "-n"},
    {"--samples", "-n"},
    {"-o", "--out"},
    {"--output", "--out"},
    {"-i", "--in"},
    {"--input", "--in"},
    {"-j", "--threads"},
    {"--param", "--set"},
    {"--gpu", "--device"},
    {"compile", "build"},
});

bool starts_as_number(std::string_view word) {
  const std::size_t digit = word.find_first_not_of("+-.");
  return digit < word.size() && word[digit] >= '0' && word[digit] <= '9';
}

std::optional<std::string> likely_meant(std::string_view name, std::span<const std::string> known) {
  for (const auto& [word, ours] : other_spellings) {
    if (word == name && std::ranges::find(known, ours) != known.end()) return std::string(ours);
  }
  return nearest_name(name, known);
}

}  // namespace

bool names_model(std::string_view word) {
  return word.ends_with(".dsl") || word.ends_with(".xml") || word.ends_with(".sbml");
}

std::string advice_on(std::string_view word, std::string_view command, std::span<const std::string> known) {
  const bool is_option = word.starts_with('-');
  if (command == "kernelc" && (names_model(word) || word.ends_with(".toml")))
    return fmt::format("did you mean `kernelc run {}`?", word);
  if (command == "kernelc run" && !is_option && word.find('=') != std::string_view::npos)
    return fmt::format("did you mean `--set {}`?", word);
  if (command == "kernelc run" && starts_as_number(word))
    return "the number of samples is given as `-n N`, and an input as `--set NAME=VALUE`";
  if (const std::optional<std::string> meant = likely_meant(word.substr(0, word.find('=')), known))
    return fmt::format("did you mean `{}`?", *meant);
  const bool may_be_input = command == "kernelc run" && word.starts_with("--");
  return fmt::format("see `{} --help`{}", command,
                     may_be_input ? ", or give an input as `--set NAME=VALUE`" : "");
}

}  // namespace kernelc::cli
