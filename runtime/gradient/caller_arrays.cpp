#include "runtime/gradient/caller_arrays.hpp"

#include <fmt/format.h>

#include <bit>

#include "runtime/conversion.hpp"
#include "support/error.hpp"

namespace kernelc {
namespace {

bool suits(const View& values, DType type, const Shape& shape) {
  const bool is_aligned = std::bit_cast<std::uintptr_t>(values.data) % size_of(part_type(type)) == 0;
  return values.type == as_element(type) && values.shape == shape &&
         (values.size() == 0 || (values.is_dense() && is_aligned));
}

std::string demands(DType type, const Shape& shape) {
  return fmt::format("must be contiguous, in C order, and hold {} in shape {}", name_of(as_element(type)),
                     to_string(shape));
}

}  // namespace

std::optional<Array> convert_cotangent(const Input& given, DType type, const Shape& shape) {
  const View& values = given.values;
  if (suits(values, type, shape)) return std::nullopt;
  if (values.shape != shape && !values.shape.empty()) {
    throw Error(
        fmt::format("the cotangent for `{}` has shape {}, but must be a scalar or have that result's, {}",
                    given.name, to_string(values.shape), to_string(shape)));
  }
  if (values.on_device)
    throw Error(fmt::format("on the GPU, the cotangent for `{}` {}", given.name, demands(type, shape)));
  Array converted(type, shape);
  convert({given.name, values, "cotangents"}, converted);
  return converted;
}

void require_room(const Output& room, std::string_view purpose, DType type, const Shape& shape) {
  if (!suits(room.values, type, shape))
    throw Error(fmt::format("the array for {} {}", purpose, demands(type, shape)));
}

}  // namespace kernelc
