#include "study/files/csv_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "study/text/characters.hpp"
#include "study/text/numbers.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

void replace_all(std::string& text, std::string_view old, std::string_view with) {
  for (std::size_t at = 0; (at = text.find(old, at)) != std::string::npos;)
    text.replace(at, old.size(), with);
}

/// Up to three digits that do not start with 0, and then exactly three.
bool may_mark_thousands(std::string_view plain) {
  if (plain.starts_with('-') || plain.starts_with('+')) plain.remove_prefix(1);
  const std::size_t mark = plain.find('.');
  return mark >= 1 && mark <= 3 && plain[0] != '0' && plain.size() == mark + 4 &&
         plain.find_first_not_of("0123456789.") == std::string_view::npos;
}

}  // namespace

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

bool is_number_cell(std::string_view cell) { return is_value(cell) || respelled(cell); }

std::string_view CsvNumbers::at(std::size_t column) {
  const std::string& cell = csv_.cells()[column];
  if (!point_ && cell.find('.') != std::string::npos && is_number_cell(cell)) note(point_, column);
  std::optional<std::string> plain = respelled(cell);
  if (!plain) return cell;
  plain_ = std::move(*plain);
  if (cell.find(',') != std::string::npos) {
    if (!comma_) note(comma_, column);
    // A decimal comma is the very reason to separate by semicolons.
    is_comma_surely_decimal_ |= csv_.is_separator(';') || !may_mark_thousands(plain_);
  }
  return plain_;
}

void CsvNumbers::note(std::optional<Sighting>& first, std::size_t column) {
  first = {csv_.place(column), cite(csv_.cells()[column])};
  if (!point_ || !comma_) return;
  const Sighting& other = &first == &point_ ? *comma_ : *point_;
  csv_.fail(column, fmt::format("{} and {} at {} differ in their decimal mark, so one of them may mark "
                                "thousands; use one mark throughout, and none for thousands",
                                first->cell, other.cell, other.place));
}

void CsvNumbers::finish() const {
  if (!comma_ || is_comma_surely_decimal_) return;
  throw Error(
      fmt::format("{}, {}: the comma in {} may be a decimal one or mark thousands; write a decimal "
                  "point and no thousands separators",
                  csv_.path().string(), comma_->place, comma_->cell));
}

}  // namespace kernelc::study
