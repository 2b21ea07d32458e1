#pragma once

#include "runtime/request.hpp"

/// What a gradient asks of a caller's arrays. Both throw `Error` if one does not suit.
namespace kernelc {

/// Nothing if it has its result's type and layout already.
[[nodiscard]] std::optional<Array> convert_cotangent(const Input& given, DType type, const Shape& shape);
void require_room(const Output& room, std::string_view purpose, DType type, const Shape& shape);

}  // namespace kernelc
