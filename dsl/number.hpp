#pragma once

#include <gmpxx.h>

#include <cstdint>
#include <optional>
#include <string_view>

namespace kernelc::dsl {

/// A constant, kept exact until the precision of the run is known. A bool is 0 or 1.
struct Number {
  mpq_class value;
  /// How far off `value` is if the decimals that went into it were rounded. Tableau proofs allow for this.
  double radius = 0;
  /// The significant digits of the longest of those decimals.
  int digits = 0;
  /// `value` only approximates the expression, as for `sqrt(2)`, so no decision may rest on it.
  bool irrational = false;

  Number() = default;
  explicit Number(mpq_class exact) : value(std::move(exact)) {}
  explicit Number(std::int64_t whole) : value(static_cast<long>(whole)) {}

  /// The value, if it is whole and fits.
  [[nodiscard]] std::optional<std::int64_t> to_int() const;
  /// Rounded once, to nearest with ties to even.
  [[nodiscard]] double to_f64() const;
  [[nodiscard]] float to_f32() const;
  [[nodiscard]] std::size_t bits() const;
};

/// Nothing if the exponent is beyond any floating-point format's.
[[nodiscard]] std::optional<Number> parse_number(std::string_view literal);

[[nodiscard]] Number operator-(Number a);
[[nodiscard]] Number operator+(const Number& a, const Number& b);
[[nodiscard]] Number operator-(const Number& a, const Number& b);
[[nodiscard]] Number operator*(const Number& a, const Number& b);
/// `b` is not 0.
[[nodiscard]] Number operator/(const Number& a, const Number& b);
/// `a` is not negative.
[[nodiscard]] Number sqrt(const Number& a);
[[nodiscard]] Number floor(const Number& a);
/// Halves go to even.
[[nodiscard]] Number round(const Number& a);

}  // namespace kernelc::dsl
