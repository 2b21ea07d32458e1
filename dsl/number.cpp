#include "dsl/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

namespace kernelc::dsl {
namespace {

/// How many bits of an irrational square root are kept.
constexpr int root_bits = 160;

long bit_length(const mpz_class& n) { return static_cast<long>(mpz_sizeinbase(n.get_mpz_t(), 2)); }

mpq_class times_power_of_two(const mpq_class& x, long exponent) {
  return exponent >= 0 ? mpq_class(x << exponent) : mpq_class(x >> -exponent);
}

template <class Real>
Real round_to(const mpq_class& x) {
  using Format = std::numeric_limits<Real>;
  if (x == 0) return 0;
  long exponent = bit_length(x.get_num()) - bit_length(x.get_den());
  if (times_power_of_two(abs(x), -exponent) >= 1) ++exponent;
  const long last_place = std::max<long>(exponent, Format::min_exponent) - Format::digits;
  const double significand = round(Number(times_power_of_two(abs(x), -last_place))).value.get_d();
  return static_cast<Real>(sgn(x)) * std::ldexp(static_cast<Real>(significand), static_cast<int>(last_place));
}

double magnitude(const Number& a) { return std::abs(a.to_f64()); }

template <class Radius>
Number derived(mpq_class value, const Number& a, const Number& b, Radius radius) {
  Number result(std::move(value));
  if (a.radius > 0 || b.radius > 0) result.radius = radius();
  result.digits = std::max(a.digits, b.digits);
  result.irrational = a.irrational || b.irrational;
  return result;
}

}  // namespace

std::optional<std::int64_t> Number::to_int() const {
  if (irrational || value.get_den() != 1 || !value.get_num().fits_slong_p()) return std::nullopt;
  return value.get_num().get_si();
}

double Number::to_f64() const { return round_to<double>(value); }
float Number::to_f32() const { return round_to<float>(value); }
std::size_t Number::bits() const { return bit_length(value.get_num()) + bit_length(value.get_den()); }

std::optional<Number> parse_number(std::string_view literal) {
  constexpr long largest_exponent = 1000;
  // Decimals as short as 0.5 and 0.25 are taken at their word.
  constexpr int shortest_rounded = 3;

  std::string text(literal);
  std::erase(text, '_');
  std::erase(text, '+');
  long exponent = 0;
  if (const std::size_t mark = text.find_first_of("eE"); mark != std::string::npos) {
    const auto parsed = std::from_chars(text.data() + mark + 1, text.data() + text.size(), exponent);
    if (parsed.ec != std::errc{} || exponent > largest_exponent || exponent < -largest_exponent)
      return std::nullopt;
    text.resize(mark);
  }
  const std::size_t point = text.find('.');
  if (point != std::string::npos) exponent -= static_cast<long>(text.erase(point, 1).size() - point);

  mpz_class scale;
  mpz_ui_pow_ui(scale.get_mpz_t(), 10, std::abs(exponent));
  const mpq_class significand{mpz_class(text, 10)};
  Number result(exponent >= 0 ? mpq_class(significand * scale) : mpq_class(significand / scale));
  const auto digits = static_cast<int>(text.size() - std::min(text.size(), text.find_first_not_of('0')));
  if (exponent < 0 && digits > 0 &&
      std::max<long>(digits, point == std::string::npos ? 0 : -exponent) >= shortest_rounded) {
    result.digits = digits;
    result.radius = std::pow(10.0, static_cast<double>(exponent));
  }
  return result;
}

Number operator-(Number a) {
  a.value = -a.value;
  return a;
}

Number operator+(const Number& a, const Number& b) {
  Number sum = derived(a.value + b.value, a, b, [&] { return a.radius + b.radius; });
  // What is left of sqrt(2)^2 - 2 is only the root's truncation, and must not decide a sign.
  if (sum.irrational && abs(sum.value) < times_power_of_two(abs(a.value), 16 - root_bits)) sum.value = 0;
  return sum;
}

Number operator-(const Number& a, const Number& b) { return a + -b; }

Number operator*(const Number& a, const Number& b) {
  return derived(a.value * b.value, a, b, [&] { return magnitude(a) * b.radius + magnitude(b) * a.radius; });
}

Number operator/(const Number& a, const Number& b) {
  return derived(a.value / b.value, a, b,
                 [&] { return (a.radius + magnitude(a) / magnitude(b) * b.radius) / magnitude(b); });
}

Number sqrt(const Number& a) {
  // sqrt(n / d) = sqrt(n * d) / d, with the root taken in integers.
  const mpz_class square = (a.value.get_num() * a.value.get_den()) << (2UL * root_bits);
  const mpz_class root = ::sqrt(square);
  Number result = a;
  result.value = mpq_class(root) / mpq_class(a.value.get_den() << root_bits);
  result.irrational |= root * root != square;
  if (root != 0) result.radius = a.radius / (2 * magnitude(result));
  if (result.irrational) result.radius += std::ldexp(magnitude(result), -root_bits);
  return result;
}

Number floor(const Number& a) {
  mpz_class whole;
  mpz_fdiv_q(whole.get_mpz_t(), a.value.get_num_mpz_t(), a.value.get_den_mpz_t());
  return Number(mpq_class(whole));
}

Number round(const Number& a) {
  const mpq_class raised = a.value + mpq_class(1, 2);
  Number result = floor(Number(raised));
  if (result.value == raised && result.value.get_num() % 2 != 0) result.value -= 1;
  return result;
}

}  // namespace kernelc::dsl
