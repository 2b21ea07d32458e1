#include "study/plot/selection.hpp"

#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

std::optional<Subscript> parse_subscript(std::string text) {
  if (const std::size_t dots = text.find(".."); dots != std::string::npos) text.replace(dots, 2, ":");
  std::vector<std::optional<std::int64_t>> fields;
  for (const std::string_view field : split(text, ':')) {
    fields.push_back(parse_integer(trim(field)));
    if (!fields.back() && !trim(field).empty()) return std::nullopt;
  }
  if (fields.size() == 1) return fields[0] ? std::optional(Subscript{.index = fields[0]}) : std::nullopt;
  const std::int64_t step = fields.size() == 3 ? fields[2].value_or(1) : 1;
  if (fields.size() > 3 || step < 1) return std::nullopt;
  return Subscript{.start = fields[0], .stop = fields[1], .step = step};
}

Selection parse_subscripted(std::string_view text, Part part) {
  const std::size_t open = text.rfind('[');
  if (open == std::string_view::npos || !text.ends_with(']')) return {std::string(text), {}, part};
  Selection selection{std::string(trim(text.substr(0, open))), {}, part};
  for (const std::string_view field : split(text.substr(open + 1, text.size() - open - 2), ',')) {
    const std::optional<Subscript> subscript = parse_subscript(std::string(field));
    if (!subscript) return {std::string(text), {}, part};
    selection.subscripts.push_back(*subscript);
  }
  return selection;
}

}  // namespace

Selection parse_selection(std::string_view text) {
  for (const Part part : {Part::re, Part::im}) {
    if (text.ends_with(suffix_of(part)))
      return parse_subscripted(text.substr(0, text.size() - suffix_of(part).size()), part);
  }
  return parse_subscripted(text, Part::whole);
}

}  // namespace kernelc::study
