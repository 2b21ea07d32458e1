#pragma once

#include <string>
#include <string_view>

#include "study/inputs/table.hpp"
#include "study/tables/cursor.hpp"

namespace kernelc::study {

/// Each row of a label takes the room of its longest.
inline constexpr std::int64_t longest_label = 256;

/// Collects a column of text that is to be copied to the results. Only its last cell settles its type and its
/// width, so the text is spooled until then.
class LabelCollector {
 public:
  LabelCollector(std::string name, std::size_t column, bool stays_text, bool is_comma_decimal)
      : name_(std::move(name)),
        column_(column),
        are_integers_(!stays_text),
        are_reals_(!stays_text),
        is_comma_decimal_(is_comma_decimal),
        is_point_decimal_(!is_comma_decimal) {}

  [[nodiscard]] std::size_t column() const { return column_; }
  /// Throws `Error` for text that is too long, or not UTF-8.
  void add(std::string_view cell, const Cursor& cursor);
  /// Numbers, if every cell is one and that loses nothing; or else text.
  [[nodiscard]] Label finish() const;

 private:
  void note_number(std::string_view cell);
  void for_each_cell(const std::function<void(std::string_view)>& take) const;

  std::string name_;
  std::size_t column_;
  Spool cells_;  ///< each ended by a zero byte
  std::int64_t bytes_ = 0;
  std::int64_t rows_ = 0;
  std::int64_t most_characters_ = 1;
  bool are_integers_;
  bool are_reals_;
  bool is_comma_decimal_;
  bool is_point_decimal_;
  bool has_comma_ = false;
  bool has_point_ = false;
};

}  // namespace kernelc::study
