#include "study/tables/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "study/sample_axis.hpp"
#include "study/tables/cells.hpp"
#include "study/text/characters.hpp"
#include "study/text/decoder.hpp"
#include "study/text/numbers.hpp"

namespace kernelc::study {
namespace {

constexpr std::int64_t character_bytes = 4;

template <class Number>
std::optional<Number> exactly(std::string_view text) {
  Number value{};
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value);
  return error == std::errc() && end == std::to_address(text.end()) ? std::optional(value) : std::nullopt;
}

bool has_leading_zero(std::string_view number) {
  if (number.starts_with('-')) number.remove_prefix(1);
  return number.size() > 1 && number[0] == '0' && std::isdigit(static_cast<unsigned char>(number[1])) != 0;
}

std::string significant_digits(std::string_view number) {
  std::string digits(number.substr(0, number.find_first_of("eE")));
  std::erase_if(digits, [](char c) { return c == '.' || c == '-'; });
  return digits.erase(0, digits.find_first_not_of('0'));
}

/// Whether a double gives back every digit. A long whole number is an id, whose neighbours it would not.
bool survives_as_real(std::string_view number) {
  const std::optional<double> value = exactly<double>(number);
  if (!value) return false;
  if (!std::isfinite(*value)) return is_among(number, {"nan", "inf", "-inf"});
  if (number.find_first_of(".eE") == std::string_view::npos) return std::abs(*value) < 0x1p53;
  const std::string digits = significant_digits(number);
  return digits.size() <= 15 || digits == significant_digits(fmt::format("{}", *value)) ||
         digits == significant_digits(fmt::format("{:.{}e}", *value, digits.size() - 1));
}

std::string with_decimal_point(std::string_view cell) {
  std::string number(trim(cell));
  std::ranges::replace(number, ',', '.');
  return number;
}

}  // namespace

void LabelCollector::add(std::string_view cell, const Cursor& cursor) {
  std::int64_t characters = std::ssize(cell);
  if (std::ranges::any_of(cell, [](unsigned char c) { return c >= 0x80 || c == 0; })) {
    const std::optional<std::string> wide = to_utf32(cell);
    if (!wide || cell.find('\0') != std::string_view::npos)
      cursor.fail(
          column_,
          fmt::format("{} cannot be copied, since it is not text in UTF-8; save the table as CSV in UTF-8",
                      cite(cell)));
    characters = std::ssize(*wide) / character_bytes;
  }
  if (characters > longest_label)
    cursor.fail(column_, fmt::format("this cell has {}, and --keep copies at most {}",
                                     count_of(characters, "character"), longest_label));
  most_characters_ = std::max(most_characters_, characters);
  if (are_integers_ || are_reals_) note_number(cell);
  constexpr std::byte end{};
  cells_.append(std::as_bytes(std::span(cell)));
  cells_.append({&end, 1});
  bytes_ += std::ssize(cell) + 1;
  ++rows_;
}

void LabelCollector::note_number(std::string_view cell) {
  const std::string number = with_decimal_point(cell);
  const bool is_plain = !has_leading_zero(number);
  are_integers_ = are_integers_ && is_plain && exactly<std::int64_t>(number);
  are_reals_ = are_reals_ && is_plain && survives_as_real(number);
  if (cell.find('.') != std::string_view::npos) {
    has_point_ = true;
    is_point_decimal_ |= !may_mark_thousands(number);
  }
  if (cell.find(',') == std::string_view::npos) return;
  has_comma_ = true;
  is_comma_decimal_ |= !may_mark_thousands(number);
}

void LabelCollector::for_each_cell(const std::function<void(std::string_view)>& take) const {
  constexpr std::int64_t block_size = 1 << 16;
  std::string block;
  for (std::int64_t done = 0; done < bytes_;) {
    block.resize(std::min(block_size, bytes_ - done));
    cells_.read(done, std::as_writable_bytes(std::span(block)));
    std::size_t start = 0;
    for (std::size_t end = 0; (end = block.find('\0', start)) != std::string::npos; start = end + 1)
      take(std::string_view(block).substr(start, end - start));
    done += static_cast<std::int64_t>(start);
  }
}

Label LabelCollector::finish() const {
  const bool are_marks_clear =
      has_comma_ ? is_comma_decimal_ && !has_point_ : is_point_decimal_ || !has_point_;
  if (are_integers_ || (are_reals_ && are_marks_clear)) {
    Array value(are_integers_ ? DType::i64 : DType::f64, {});
    Label label{{name_, value.type()}, {value.type(), {rows_}}};
    for_each_cell([&](std::string_view cell) {
      parse_element(with_decimal_point(cell), value, 0);
      label.rows.bytes.append(value.bytes());
    });
    return label;
  }
  const Shape width = {most_characters_ * character_bytes};
  Label label{{name_, DType::u8, width, true}, {DType::u8, with_sample_axis(rows_, width)}};
  for_each_cell([&](std::string_view cell) {
    std::string wide = to_utf32(cell).value_or("");
    wide.resize(width[0]);
    label.rows.bytes.append(std::as_bytes(std::span(wide)));
  });
  return label;
}

}  // namespace kernelc::study
