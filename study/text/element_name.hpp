#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "module/description.hpp"
#include "study/text/part.hpp"

namespace kernelc::study {

/// What a column is headed: `k`, `r[0]`, `m[0,1]` or `m[0][1]`, `z.re`, `w[2].im`.
struct ElementName {
  std::string array;
  std::vector<std::int64_t> indices;
  Part part = Part::whole;
};

/// Text that does not end in well-formed indices is all name.
[[nodiscard]] ElementName parse_element_name(std::string_view text);

/// The name of the element at a row-major position.
[[nodiscard]] std::string element_name(std::string_view array, const Shape& shape, std::int64_t position,
                                       Part part = Part::whole);

/// The row-major position, if the shape has such an element.
[[nodiscard]] std::optional<std::int64_t> position_in(const Shape& shape, const ElementName& element);

}  // namespace kernelc::study
