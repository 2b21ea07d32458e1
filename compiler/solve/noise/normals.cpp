#include "compiler/solve/noise/normals.hpp"

#include <bit>
#include <numbers>

namespace kernelc::solve {
namespace {

using ir::Op;
using ir::Term;

constexpr int mantissa_bits = 52;
constexpr int radius_bits = 40;
constexpr int angle_bits = 23;
constexpr auto bits_of_one = std::bit_cast<std::uint64_t>(1.0);

constexpr std::uint64_t bit(int place) { return std::uint64_t{1} << place; }

/// By Horner's rule. The coefficients below all come from interpolation at Chebyshev's points.
Term polynomial(Term x, std::initializer_list<double> coefficients) {
  auto coefficient = std::rbegin(coefficients);
  Term sum = x.like(*coefficient);
  while (++coefficient != std::rend(coefficients)) sum = fma(sum, x, *coefficient);
  return sum;
}

}  // namespace

NormalPair::NormalPair(ir::Builder& build, const lower::RandomBlock& stream, Term count)
    : build_(build), bits_(mixed(stream, count)) {}

Term NormalPair::word(std::uint64_t bits) const {
  return {build_, build_.integer(std::bit_cast<std::int64_t>(bits))};
}

// Jon Maiga's mixer mx3, revision 2, which is made to turn a plain count into random bits. The second half of
// the key keeps two streams apart even if their counts should overlap.
Term NormalPair::mixed(const lower::RandomBlock& key, Term count) const {
  const auto fold = [&](Term x, int shift) { return x.with(Op::bit_xor, above(x, shift)); };
  const Term factor = word(0xBEA225F9EB34556D);
  const Term first = fold(fold(count + key.half(0), 32) * factor, 29).with(Op::bit_xor, key.half(1));
  return fold(fold(first * factor, 32) * factor, 29);
}

// As a power of 2 times a number that is within a factor of sqrt(2) of 1.
Term NormalPair::minus_twice_log(Term x) const {
  constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const Term bits = Term(build_, build_.bitcast(x, ir::Type::i64)) + word(bits_of_one - least);
  const Term exponent =
      above(bits, mantissa_bits).with(Op::bit_or, word(std::bit_cast<std::uint64_t>(0x1p52)));
  const Term rest = as_real(masked(bits, bit(mantissa_bits) - 1) + word(least)) - 1;
  const Term factor = polynomial(rest, {-1.999999936, 1.000007501, -0.6666921205, 0.4993781392, -0.3982669576,
                                        0.3455641213, -0.3225249581, 0.1979070147});
  return fma(rest, factor, (as_real(exponent) - (0x1p52 + 1023)) * (-2 * std::numbers::ln2));
}

// Here and in the angle, the bits become the mantissa of a real from 1 to 2. One more keeps it off both ends.
Term NormalPair::radius() const {
  constexpr int unused = mantissa_bits - radius_bits;
  const Term mantissa = masked(above(bits_, 64 - mantissa_bits), bit(mantissa_bits) - bit(unused));
  return sqrt(minus_twice_log(as_real(mantissa.with(Op::bit_or, word(bits_of_one | bit(unused - 1)))) - 1));
}

// In half turns.
Term NormalPair::angle() const {
  constexpr int unused = mantissa_bits - angle_bits;
  const Term mantissa = masked(bits_, bit(angle_bits) - 1).with(Op::shift_left, word(unused));
  return as_real(mantissa.with(Op::bit_or, word(bits_of_one | bit(unused - 1)))) - 1.5;
}

Term NormalPair::first() const {
  return radius() * (angle() * polynomial(angle() * angle(), {3.14159264, -5.167710077, 2.550077387,
                                                              -0.5982904113, 0.07765591224}));
}

Term NormalPair::second() const {
  const Term cosine =
      polynomial(angle() * angle(), {0.999999953, -4.934792802, 4.058410791, -1.331872973, 0.2196824236});
  return radius() * select(masked(bits_, bit(angle_bits)).is(0), cosine, -cosine);
}

}  // namespace kernelc::solve
