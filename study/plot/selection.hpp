#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "study/text/part.hpp"

namespace kernelc::study {

/// One of NumPy's subscripts: an index, or a slice `start:stop:step`. The language's `start..stop` is read
/// too.
struct Subscript {
  std::optional<std::int64_t> index;
  std::optional<std::int64_t> start;
  std::optional<std::int64_t> stop;
  std::int64_t step = 1;
};

/// Some of a result, as it is written: `x`, `r[-1]`, `p[100:,1]`, `z.re`.
struct Selection {
  std::string array;
  std::vector<Subscript> subscripts;
  Part part = Part::whole;
};

/// Text that does not end in well-formed subscripts is all name.
[[nodiscard]] Selection parse_selection(std::string_view text);

}  // namespace kernelc::study
