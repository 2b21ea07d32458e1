#pragma once

#include <cstdint>

#include "module/description.hpp"

namespace kernelc::study {

/// The shape for one sample of an array whose first axis is the samples.
[[nodiscard]] inline Shape without_sample_axis(const Shape& shape) {
  return {shape.begin() + 1, shape.end()};
}

[[nodiscard]] inline Shape with_sample_axis(std::int64_t samples, Shape shape) {
  shape.insert(shape.begin(), samples);
  return shape;
}

[[nodiscard]] inline std::int64_t bytes_of(DType type, const Shape& shape) {
  return static_cast<std::int64_t>(size_of(type)) * element_count(shape);
}

}  // namespace kernelc::study
