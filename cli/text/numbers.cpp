#include "cli/text/numbers.hpp"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "cli/text/characters.hpp"
#include "cli/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::cli {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

/// `invalid_argument` unless all of the text is the number.
template <class T>
std::errc scan(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

[[noreturn]] void refuse(std::string_view text, std::string_view expected) {
  if (text.empty()) throw Error("the value is missing");
  if (parse_number(text)) throw Error(fmt::format("{} is not {}", cite(text), expected));
  const bool has_comma = text.find(',') != std::string_view::npos;
  throw Error(fmt::format("{} is not a number{}", cite(text),
                          has_comma ? "; write a decimal point and no thousands separators" : ""));
}

template <class Real>
Real parse_real(std::string_view text) {
  Real value = 0;
  if (scan(text, value) == std::errc()) return value;
  // What is left is a bool, a number that underflows, or an error.
  const std::optional<long double> wide = parse_number(text);
  if (!wide || std::abs(*wide) > 1) refuse(text, fmt::format("within the range of f{}", 8 * sizeof(Real)));
  return static_cast<Real>(*wide);
}

template <class T>
void append_number(std::string& text, T value) {
  std::array<char, 32> digits;
  // The sign of a NaN means nothing, and not every reader takes `-nan`.
  if (std::isnan(value)) {
    text += "nan";
  } else {
    text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
  }
}

}  // namespace

std::optional<long double> parse_number(std::string_view text) {
  if (equal_ignoring_case(text, "true")) return 1;
  if (equal_ignoring_case(text, "false")) return 0;
  // `strtold` alone would take hexadecimal and leading spaces too.
  double narrow = 0;
  if (scan(text, narrow) == std::errc::invalid_argument) return std::nullopt;
  return std::strtold(std::string(text).c_str(), nullptr);
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t integer = 0;
  if (scan(text, integer) == std::errc()) return integer;
  const std::optional<long double> value = parse_number(text);
  if (!value || *value != std::trunc(*value) || std::abs(*value) >= 0x1p63L) return std::nullopt;
  return static_cast<std::int64_t>(*value);
}

void parse_element(std::string_view text, Array& array, std::size_t index) {
  switch (array.type()) {
    case DType::f64: array.elements<double>()[index] = parse_real<double>(text); return;
    case DType::f32: array.elements<float>()[index] = parse_real<float>(text); return;
    case DType::i64: {
      const std::optional<std::int64_t> value = parse_integer(text);
      if (!value) refuse(text, "a whole number that fits an int");
      array.elements<std::int64_t>()[index] = *value;
      return;
    }
    case DType::boolean: {
      const std::optional<std::int64_t> value = parse_integer(text);
      if (value != 0 && value != 1) refuse(text, "true, false, 1 or 0");
      array.elements<std::uint8_t>()[index] = static_cast<std::uint8_t>(*value);
      return;
    }
    case DType::u8: throw std::logic_error("a status is never an input");
  }
}

void append_element(std::string& text, const Array& array, std::size_t index) {
  if (array.type() == DType::boolean) {
    text += array.elements<std::uint8_t>()[index] != 0 ? "true" : "false";
  } else {
    array.visit([&](auto elements) { append_number(text, elements[index]); });
  }
}

}  // namespace kernelc::cli
