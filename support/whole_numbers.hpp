#pragma once

#include <algorithm>

namespace kernelc {

/// Whether a JSON value has no real in it, and is shallow. The JSON library reads a real as an int without
/// asking whether it fits.
template <class Json>
[[nodiscard]] bool has_only_whole_numbers(const Json& value, int levels_left = 16) {
  if (!value.is_structured()) return !value.is_number_float();
  return levels_left > 0 && std::all_of(value.begin(), value.end(), [&](const Json& part) {
           return has_only_whole_numbers(part, levels_left - 1);
         });
}

}  // namespace kernelc
