#include "study/options/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iomanip>
#include <sstream>

#include "study/text/characters.hpp"
#include "study/text/element_name.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "study/usage_error.hpp"

namespace kernelc::study {
namespace {

std::string read_bare_name(std::istream& list) {
  std::string name;
  for (int depth = 0; list.peek() != EOF && (depth > 0 || list.peek() != ',');) {
    name += static_cast<char>(list.get());
    if (name.back() == '[' || name.back() == '(') ++depth;
    if (name.back() == ']' || name.back() == ')') --depth;
  }
  return std::string(trim(name));
}

}  // namespace

std::int64_t parse_count(std::string_view option, std::string_view text, std::int64_t least,
                         std::int64_t most) {
  const std::optional<std::int64_t> count = parse_integer(text);
  if (count && *count >= least && *count <= most) return *count;
  const bool bounded = most < std::numeric_limits<std::int64_t>::max();
  throw UsageError(fmt::format("{}: expected a whole number from {} to {}, but got {}", option, least,
                               bounded ? std::to_string(most) : "2^63 - 1", cite(text)));
}

std::size_t parse_choice(std::string_view option, std::string_view text,
                         const std::vector<std::string_view>& choices) {
  const auto found = std::ranges::find(choices, text);
  if (found != choices.end()) return found - choices.begin();
  throw UsageError(
      fmt::format("{}: expected one of {}, but got {}", option, fmt::join(choices, ", "), cite(text)));
}

bool parse_flag(std::string_view option, std::string_view text) {
  return parse_choice(option, text, {"true", "false"}) == 0;
}

std::vector<std::string> parse_names(std::string_view option, std::string_view text) {
  std::istringstream list{std::string(text)};
  std::vector<std::string> names;
  do {
    std::string& name = names.emplace_back();
    if ((list >> std::ws).peek() == '"') {
      list >> std::quoted(name) >> std::ws;
    } else {
      name = read_bare_name(list);
    }
    if (name.empty()) throw UsageError(fmt::format("{}: a name is missing in {}", option, cite(text)));
  } while (list.get() == ',');
  if (!list.eof()) throw UsageError(fmt::format("{}: a comma is missing in {}", option, cite(text)));
  return names;
}

std::string quoted_name(std::string_view name) { return (std::ostringstream() << std::quoted(name)).str(); }

std::pair<std::string, std::string> parse_named(std::string_view option, std::string_view text,
                                                std::string_view form) {
  const std::size_t equals = std::min(text.find('='), text.size());
  const std::string_view name = trim(text.substr(0, equals));
  const std::string_view value = trim(text.substr(std::min(equals + 1, text.size())));
  if (name.empty() || value.empty())
    throw UsageError(fmt::format("{}: expected {}, but got {}", option, form, cite(text)));
  return {tidy_name(name), std::string(value)};
}

std::string tidy_name(std::string_view name) {
  const ElementName element = parse_element_name(name);
  if (element.indices.empty()) return std::string(name);
  return fmt::format("{}[{}]{}", element.array, fmt::join(element.indices, ","), suffix_of(element.part));
}

}  // namespace kernelc::study
