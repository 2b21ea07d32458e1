#pragma once

#include <span>
#include <string_view>

#include "module/description.hpp"

namespace kernelc::study {

/// How much of an element a piece of text stands for. Only a complex one has `re` and `im`.
enum class Part { whole, re, im };

/// The parts that together make an element, and get a CSV column each.
[[nodiscard]] inline std::span<const Part> column_parts(DType type) {
  static constexpr Part parts[] = {Part::whole, Part::re, Part::im};
  return is_complex(type) ? std::span(parts).subspan(1) : std::span(parts).subspan(0, 1);
}

/// What follows the element's name in a column's.
[[nodiscard]] constexpr std::string_view suffix_of(Part part) {
  if (part == Part::whole) return "";
  return part == Part::re ? ".re" : ".im";
}

}  // namespace kernelc::study
