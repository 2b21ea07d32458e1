#include "study/text/numbers.hpp"

#include <fmt/compile.h>

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <limits>

#include "study/text/characters.hpp"
#include "study/text/wording.hpp"
#include "support/error.hpp"

namespace kernelc::study {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

/// `invalid_argument` unless all of the text is the number.
template <class T>
std::errc scan(std::string_view text, T& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return end == text.data() + text.size() ? error : std::errc::invalid_argument;
}

struct ComplexText {
  std::string re;
  std::string im;
};

/// Nothing unless the text is a number with an imaginary part.
std::optional<ComplexText> split_complex(std::string_view text) {
  if (text.starts_with('(') && text.ends_with(')')) text = trim(text.substr(1, text.size() - 2));
  if (!text.ends_with('i') && !text.ends_with('j')) return std::nullopt;
  text.remove_suffix(1);
  if (parse_number(text)) return ComplexText{"0", std::string(text)};
  // An exponent has a sign too, so each is tried as the one between the parts.
  for (std::size_t sign = 1; sign < text.size(); ++sign) {
    if (text[sign] != '+' && text[sign] != '-') continue;
    ComplexText parts{std::string(trim(text.substr(0, sign))),
                      text[sign] + std::string(trim(text.substr(sign + 1)))};
    if (parse_number(parts.re) && parse_number(parts.im)) return parts;
  }
  return std::nullopt;
}

[[noreturn]] void refuse(std::string_view text, std::string_view expected) {
  if (text.empty()) throw Error("the value is missing");
  if (parse_number(text)) throw Error(fmt::format("{} is not {}", cite(text), expected));
  if (split_complex(text)) throw Error(fmt::format("{} is complex, which this value cannot be", cite(text)));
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

template <class Real>
void parse_complex(std::string_view text, std::complex<Real>& value, Part part) {
  if (part == Part::re) return value.real(parse_real<Real>(text));
  if (part == Part::im) return value.imag(parse_real<Real>(text));
  const ComplexText parts = split_complex(text).value_or(ComplexText{std::string(text), "0"});
  value = {parse_real<Real>(parts.re), parse_real<Real>(parts.im)};
}

template <class T>
void append_number(std::string& text, T value, Part /*part*/ = Part::whole) {
  std::array<char, 32> digits;
  // The sign of a NaN means nothing, and not every reader takes `-nan`.
  if (std::isnan(value)) {
    text += "nan";
  } else {
    text.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
  }
}

template <class Real>
void append_number(std::string& text, std::complex<Real> value, Part part) {
  append_number(text, part == Part::im ? value.imag() : value.real());
  if (part != Part::whole) return;
  if (std::isnan(value.imag()) || !std::signbit(value.imag())) text += '+';
  append_number(text, value.imag());
  text += 'i';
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

bool is_value(std::string_view text) { return parse_number(text) || split_complex(text); }

void parse_element(std::string_view text, Array& array, std::size_t index, Part part) {
  switch (array.type()) {
    case DType::c128: parse_complex(text, array.elements<std::complex<double>>()[index], part); return;
    case DType::c64: parse_complex(text, array.elements<std::complex<float>>()[index], part); return;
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

void append_element(std::string& text, const Array& array, std::size_t index, Part part) {
  if (array.type() == DType::boolean) {
    text += array.elements<std::uint8_t>()[index] != 0 ? "true" : "false";
  } else {
    array.visit([&](auto elements) { append_number(text, elements[index], part); });
  }
}

}  // namespace kernelc::study
