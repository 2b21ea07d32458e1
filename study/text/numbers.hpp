#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/array.hpp"
#include "study/text/part.hpp"

namespace kernelc::study {

/// A decimal number, `inf`, `nan`, `true` or `false`, and nothing else. `long double` holds every 64-bit
/// integer exactly.
[[nodiscard]] std::optional<long double> parse_number(std::string_view text);

/// A number that is whole and fits: `12`, `12.0`, `1e6`.
[[nodiscard]] std::optional<std::int64_t> parse_integer(std::string_view text);

/// What `parse_number` takes, or a complex number: `1+2i`, `-2.5i`, or Python's `(1+2j)`.
[[nodiscard]] bool is_value(std::string_view text);

/// Converts straight to the array's type, so that an int is never rounded and a real only once.
/// Throws `Error` with the cause; the caller knows the place.
void parse_element(std::string_view text, Array& array, std::size_t index, Part part = Part::whole);

/// Appends the shortest text that `parse_element` reads back exactly.
void append_element(std::string& text, const Array& array, std::size_t index, Part part = Part::whole);

}  // namespace kernelc::study
