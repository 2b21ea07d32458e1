#pragma once

#include <string_view>

namespace kernelc::study {

/// Whether the text is made of common units: `kg`, `1/s`, `m s^-2`, `°C`.
[[nodiscard]] bool is_unit(std::string_view text);

/// What may stand in a row of units: a unit, anything per a unit, or anything in brackets but a number.
[[nodiscard]] bool is_unit_cell(std::string_view cell);

/// A heading such as `T0 (C)`, `T0 [C]`, `T0/K` or `T0, K`, in its two parts.
struct UnitHeading {
  std::string_view name;
  std::string_view unit;     ///< empty if it has none
  bool is_quotient = false;  ///< written with a slash, so it may be a ratio of two quantities
};

[[nodiscard]] UnitHeading split_off_unit(std::string_view heading);

}  // namespace kernelc::study
