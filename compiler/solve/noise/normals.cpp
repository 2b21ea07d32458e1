#include "compiler/solve/noise/normals.hpp"

#include <bit>
#include <numbers>

namespace kernelc::solve {
namespace {

using ir::Op;
using ir::Term;

constexpr int mantissa_bits = 52;
constexpr std::uint64_t mantissa = (std::uint64_t{1} << mantissa_bits) - 1;
constexpr auto one = std::bit_cast<std::uint64_t>(1.0);

/// Makes a pair of normals, in arithmetic that every device has.
class NormalMaker {
 public:
  explicit NormalMaker(ir::Builder& build) : build_(build) {}

  // Maiga's mx3 (revision 2), a bijection whose outputs for a plain count pass PractRand. The second half of
  // the key keeps two streams apart even if their counts should overlap.
  [[nodiscard]] Term mixed(const lower::RandomBlock& key, Term count) const {
    const auto fold = [&](Term x, int shift) { return x.with(Op::bit_xor, above(x, shift)); };
    const Term factor = word(0xBEA225F9EB34556D);
    const Term first = fold(fold(count + key.half(0), 32) * factor, 29).with(Op::bit_xor, key.half(1));
    return fold(fold(first * factor, 32) * factor, 29);
  }

  // Box and Muller's transform. 40 bits give the radius, 23 an angle within a half turn, and one its side.
  [[nodiscard]] std::pair<Term, Term> pair(Term bits) const {
    constexpr std::uint64_t angle_mask = (std::uint64_t{1} << 23) - 1;
    const Term fraction = from_one(masked(above(bits, 12), mantissa & ~std::uint64_t{0xFFF}), 0x800) - 1;
    const Term radius = sqrt(minus_twice_log(fraction));
    const Term angle = from_one(masked(bits, angle_mask).with(Op::shift_left, word(29)), 1U << 28) - 1.5;
    const Term square = angle * angle;
    const Term sine =
        angle * polynomial(square, {3.14159264, -5.167710077, 2.550077387, -0.5982904113, 0.07765591224});
    const Term cosine =
        polynomial(square, {0.999999953, -4.934792802, 4.058410791, -1.331872973, 0.2196824236});
    return {radius * sine, radius * select(masked(bits, angle_mask + 1).is(0), cosine, -cosine)};
  }

 private:
  [[nodiscard]] Term word(std::uint64_t bits) const {
    return {build_, build_.integer(std::bit_cast<std::int64_t>(bits))};
  }
  [[nodiscard]] Term above(Term bits, int shift) const { return bits.with(Op::shift_right, word(shift)); }
  [[nodiscard]] Term masked(Term bits, std::uint64_t mask) const {
    return bits.with(Op::bit_and, word(mask));
  }
  [[nodiscard]] Term as_real(Term bits) const { return {build_, build_.bitcast(bits, ir::Type::f64)}; }

  /// The real from 1 to 2 that has this mantissa. The `middle` bit puts it half a step from either end.
  [[nodiscard]] Term from_one(Term bits, std::uint64_t middle) const {
    return as_real(bits.with(Op::bit_or, word(one | middle)));
  }

  /// Each of these interpolates its function at Chebyshev's points.
  static Term polynomial(Term x, std::initializer_list<double> coefficients) {
    auto coefficient = std::rbegin(coefficients);
    Term sum = x.like(*coefficient);
    while (++coefficient != std::rend(coefficients)) sum = fma(sum, x, *coefficient);
    return sum;
  }

  // As a power of 2 times a number that is within a factor of sqrt(2) of 1.
  [[nodiscard]] Term minus_twice_log(Term x) const {
    constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
    const Term bits = Term(build_, build_.bitcast(x, ir::Type::i64)) + word(one - least);
    const Term power =
        as_real(above(bits, mantissa_bits).with(Op::bit_or, word(std::bit_cast<std::uint64_t>(0x1p52)))) -
        (0x1p52 + 1023);
    const Term rest = as_real(masked(bits, mantissa) + word(least)) - 1;
    const Term factor = polynomial(rest, {-1.999999936, 1.000007501, -0.6666921205, 0.4993781392,
                                          -0.3982669576, 0.3455641213, -0.3225249581, 0.1979070147});
    return fma(rest, factor, power * (-2 * std::numbers::ln2));
  }

  ir::Builder& build_;
};

}  // namespace

std::pair<Term, Term> normal_pair(ir::Builder& build, const lower::RandomBlock& stream, Term count) {
  const NormalMaker make(build);
  return make.pair(make.mixed(stream, count));
}

}  // namespace kernelc::solve
