#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {

/// Where a reader is in a table, for messages.
struct Cursor {
  std::string origin;
  /// A file's line, from 1, or a row in memory, from 0. Negative where there is none to name.
  std::int64_t row = -1;
  /// Only for a table in memory, whose columns go by their names.
  std::span<const std::string> names;

  /// `line 3, column 2`. Columns count from 0 here and from 1 in messages.
  [[nodiscard]] std::string place(std::size_t column) const {
    if (names.empty()) return fmt::format("line {}, column {}", row, column + 1);
    return row < 0 ? cite(names[column]) : fmt::format("row {} of {}", row, cite(names[column]));
  }
  [[noreturn]] void fail(std::size_t column, std::string_view cause) const {
    if (row < 0) fail(cause);
    throw Error(fmt::format("{}, {}: {}", origin, place(column), cause));
  }
  [[noreturn]] void fail(std::string_view cause) const {
    if (row < 0) throw Error(fmt::format("{}: {}", origin, cause));
    throw Error(fmt::format("{}, {} {}: {}", origin, names.empty() ? "line" : "row", row, cause));
  }
};

}  // namespace kernelc::study
