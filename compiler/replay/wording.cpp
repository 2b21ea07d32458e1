#include "compiler/replay/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace kernelc::replay {

std::string brief(double value) { return std::isnan(value) ? "NaN" : fmt::format("{:.6g}", value); }

std::string element_name(std::string_view array, const Shape& shape, std::int64_t position) {
  if (shape.empty()) return std::string(array);
  Shape indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis])
    indices[axis] = position % shape[axis];
  return fmt::format("{}[{}]", array, fmt::join(indices, ","));
}

}  // namespace kernelc::replay
