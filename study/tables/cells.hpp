#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "study/tables/cursor.hpp"

namespace kernelc::study {

/// A cell as `parse_element` would have it, if it is a number in another spelling: with a decimal comma,
/// Fortran's `1.0D-3`, a Unicode minus, or no-break spaces around it.
[[nodiscard]] std::optional<std::string> respelled(std::string_view cell);

/// Whether the cell is a number in any of those spellings, or the plain one.
[[nodiscard]] bool is_number_cell(std::string_view cell);

/// What people and programs write where they have no value: `NA`, `.`, `n.d.`, `#DIV/0!`.
[[nodiscard]] bool stands_for_missing(std::string_view cell);

/// Starts as a name does, and does not stand for a missing value.
[[nodiscard]] bool looks_like_name(std::string_view cell);

/// `Total`, `Mean` and the like.
[[nodiscard]] bool is_summary_label(std::string_view cell);

/// Whether the point of a plain number, such as `1.234`, stands where a mark of thousands would.
[[nodiscard]] bool may_mark_thousands(std::string_view plain);

/// Sees to it that no mark of thousands in a table passes for a decimal one.
class DecimalMarks {
 public:
  DecimalMarks(const Cursor& cursor, bool is_comma_decimal)
      : cursor_(cursor), is_comma_decimal_(is_comma_decimal), is_point_decimal_(!is_comma_decimal) {}

  /// The plain spelling of a cell of the current row. It lasts until the next call.
  [[nodiscard]] std::string_view plain(std::string_view cell, std::size_t column);
  /// Throws `Error` if the whole table has not shown what `1,234` means or, among semicolons, `1.234`.
  void finish() const;

 private:
  struct Sighting {
    std::string place;
    std::string cell;
  };

  void note(std::optional<Sighting>& first, std::string_view cell, std::size_t column);

  const Cursor& cursor_;
  bool is_comma_decimal_;
  bool is_point_decimal_;
  std::string plain_;
  std::optional<Sighting> point_;
  std::optional<Sighting> comma_;
};

}  // namespace kernelc::study
