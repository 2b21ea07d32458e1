#include "study/tables/cells.hpp"

#include <algorithm>
#include <array>

#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {

std::optional<std::string> respelled(std::string_view cell) {
  const auto is_foreign = [](unsigned char c) { return c == ',' || c == 'd' || c == 'D' || c >= 0x80; };
  if (std::ranges::none_of(cell, is_foreign)) return std::nullopt;
  std::string plain(cell);
  replace_all(plain, "\u2212", "-");
  for (const char* space : {"\u00A0", "\u202F"}) replace_all(plain, space, " ");
  std::ranges::replace(plain, ',', '.');
  std::ranges::replace_if(plain, [](char c) { return c == 'd' || c == 'D'; }, 'e');
  if (!is_value(trim(plain))) return std::nullopt;
  return std::string(trim(plain));
}

bool is_number_cell(std::string_view cell) { return is_value(trim(cell)) || respelled(cell); }

bool stands_for_missing(std::string_view cell) {
  const bool is_spreadsheet_error =
      cell.starts_with('#') &&
      std::ranges::none_of(cell, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); }) &&
      (cell.ends_with('!') || cell.ends_with('?'));
  return is_spreadsheet_error ||
         is_among(cell, {"",     ".",    "-",       "--",      "?",       "\u2013", "\u2014", "na",   "n/a",
                         "n.a.", "<na>", "#n/a",    "#n/d",    "#nv",     "nd",     "n/d",    "n.d.", "null",
                         "nil",  "none", "missing", "unknown", "pending", "tbd",    "error",  "blq",  "bql"});
}

bool looks_like_name(std::string_view cell) {
  constexpr std::array signs = {"\u2212", "\u2013", "\u2014", "\u00A0"};
  if (stands_for_missing(cell) ||
      std::ranges::any_of(signs, [&](auto sign) { return cell.starts_with(sign); }))
    return false;
  const auto first = static_cast<unsigned char>(cell.front());
  return std::isalpha(first) != 0 || first == '_' || first >= 0x80;
}

bool is_summary_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return is_among(cell, {"total", "totals", "grand total", "sum", "mean", "average"});
}

bool may_mark_thousands(std::string_view plain) {
  if (plain.starts_with('-') || plain.starts_with('+')) plain.remove_prefix(1);
  const std::size_t mark = plain.find('.');
  return mark >= 1 && mark <= 3 && plain[0] != '0' && plain.size() == mark + 4 &&
         plain.find_first_not_of("0123456789.") == std::string_view::npos;
}

std::string_view DecimalMarks::plain(std::string_view cell, std::size_t column) {
  if ((!point_ || !is_point_decimal_) && cell.find('.') != std::string_view::npos && is_number_cell(cell)) {
    if (!point_) note(point_, cell, column);
    is_point_decimal_ |= !may_mark_thousands(respelled(cell).value_or(std::string(cell)));
  }
  std::optional<std::string> plain = respelled(cell);
  if (!plain) return cell;
  plain_ = std::move(*plain);
  if (cell.find(',') != std::string_view::npos) {
    if (!comma_) note(comma_, cell, column);
    is_comma_decimal_ |= !may_mark_thousands(plain_);
  }
  return plain_;
}

void DecimalMarks::note(std::optional<Sighting>& first, std::string_view cell, std::size_t column) {
  first = {cursor_.place(column), cite(cell)};
  if (!point_ || !comma_) return;
  const Sighting& other = &first == &point_ ? *comma_ : *point_;
  cursor_.fail(column, fmt::format("{} and {} at {} differ in their decimal mark, so one of them may mark "
                                   "thousands; use one mark throughout, and none for thousands",
                                   first->cell, other.cell, other.place));
}

void DecimalMarks::finish() const {
  if (point_ && !is_point_decimal_) {
    throw Error(fmt::format(
        "{}, {}: in a file with semicolons, the point in {} may mark thousands; leave it out if so, "
        "and otherwise write a decimal comma or one more digit",
        cursor_.origin, point_->place, point_->cell));
  }
  if (!comma_ || is_comma_decimal_) return;
  throw Error(
      fmt::format("{}, {}: the comma in {} may be a decimal one or mark thousands; write a decimal "
                  "point and no thousands separators",
                  cursor_.origin, comma_->place, comma_->cell));
}

}  // namespace kernelc::study
