#include "study/text/element_name.hpp"

#include <fmt/format.h>

#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

ElementName parse_indexed_name(std::string_view text) {
  const std::size_t open = text.find('[');
  if (open == std::string_view::npos || !text.ends_with(']')) return {std::string(text), {}};
  ElementName element{std::string(trim(text.substr(0, open))), {}};
  std::string indices(text.substr(open + 1, text.size() - open - 2));
  replace_all(indices, "][", ",");
  for (const std::string_view piece : split(indices, ',')) {
    const std::optional<std::int64_t> index = parse_integer(piece);
    if (!index) return {std::string(text), {}};
    element.indices.push_back(*index);
  }
  return element;
}

}  // namespace

ElementName parse_element_name(std::string_view text) {
  for (const Part part : {Part::re, Part::im}) {
    if (!text.ends_with(suffix_of(part))) continue;
    ElementName element = parse_indexed_name(text.substr(0, text.size() - suffix_of(part).size()));
    element.part = part;
    return element;
  }
  return parse_indexed_name(text);
}

std::string element_name(std::string_view array, const Shape& shape, std::int64_t position, Part part) {
  if (shape.empty()) return fmt::format("{}{}", array, suffix_of(part));
  std::vector<std::int64_t> indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    indices[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return fmt::format("{}[{}]{}", array, fmt::join(indices, ","), suffix_of(part));
}

std::optional<std::int64_t> position_in(const Shape& shape, const ElementName& element) {
  if (element.indices.size() != shape.size()) return std::nullopt;
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t index = element.indices[axis];
    if (index < 0 || index >= shape[axis]) return std::nullopt;
    position = position * shape[axis] + index;
  }
  return position;
}

}  // namespace kernelc::study
